"""The dashboard and the report, in headless Chromium."""

import csv
import io
import json
import re
import shutil
import struct
import zlib
from contextlib import contextmanager
from pathlib import Path

import httpx
import pypdf
import pytest
from playwright.sync_api import expect, sync_playwright

import spectrabc
from spectrabc.present.pages.report import report_html
from spectrabc.present.run_view import RunView
from spectrabc_shared.problem.builtin_models import DEFAULT_MODELS
from spectrabc_shared.problem.distances import LEARNED
from spectrabc_shared.results.run import Particle, Run
from tests.api import in_process, test_screens
from tests.command import wait_for
from tests.service import gated
from tests.service.stack import Server
from tests.worker import plain_screens

TOKEN = "a secret"
MARKUP = "<img src=x onerror=alert(1)>'&amp;"
QUICK = {
    "genome_size": 500,
    "particles": 20,
    "models": ["DAC"],
    "distance": "adjacency",
    "assay": "perfect",
    "max_generations": 1,
    "seed": 1,
}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
# The page holds still under a press for 2 s at most, and a busy machine's press may take longer.
PATIENT_TIMERS = """() => {
  const usual = setTimeout;
  window.setTimeout = (work, ms) => usual(work, ms === 2000 ? 120000 : ms);
}"""

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser(need):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=FLAGS)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {"SPECTRABC_HOME": tmp_path_factory.mktemp("served"), "SPECTRABC_TOKEN": TOKEN}
    # Without its GATES, the gated model raises.
    settings["PYTHONPATH"] = gated.install(tmp_path_factory.mktemp("model"))["PYTHONPATH"]
    with Server("--workers", 1, **settings) as started:
        yield started


@contextmanager
def visit(browser, url, width=1200, allowed=(), routes=None):
    """A page that may log no error but those `allowed`, and ask no one else.

    `routes` has a list for each pattern of URLs. A handler put there takes the next such request.
    They are set up before the page loads, since Chromium can miss a request just after that.
    """
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        page, errors, requests = context.new_page(), [], []
        page.set_default_timeout(120_000)
        page.on("console", lambda each: each.type == "error" and errors.append(each.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda request: requests.append(request.url))
        for pattern, handlers in (routes or {}).items():
            page.route(pattern, lambda route, _, due=handlers: handled(route, due))
        page.goto(url)
        yield page
        assert [text for text in errors if not any(word in text for word in allowed)] == []
        own = (url.partition("#")[0], "blob:", "data:")
        assert [each for each in requests if not each.startswith(own)] == []


def handled(route, handlers):
    return handlers.pop()(route) if handlers else route.continue_()


def sign_in(page, token=TOKEN):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def saved(page, control, folder):
    with page.expect_download() as download:
        control.press("Enter")
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def drawn(page):
    """The names of the figures in view, once every one of them shows marks."""
    figures = page.locator("figure:visible")
    expect(figures.filter(has_not=page.locator(".chart .role-mark *"))).to_have_count(0)
    return {each.get_attribute("data-figure") for each in figures.all()}


def overflows(page):
    return page.evaluate("() => document.documentElement.scrollWidth > innerWidth")


def dots_per_inch(png):
    length, kind, across, _, unit, crc = struct.unpack_from(">I4sIIBI", png, 33)
    assert (length, kind, unit, crc) == (9, b"pHYs", 1, zlib.crc32(png[37:50]))
    return round(across * 0.0254)


def poll_now(page):
    page.evaluate("() => document.dispatchEvent(new Event('visibilitychange'))")


def test_from_upload_to_report(browser, server, network_file, tmp_path):
    name = f"{MARKUP}.tsv"
    with visit(browser, f"{server.url}/") as page:
        sign_in(page)
        page.get_by_role("link", name="New fit").press("Enter")
        file = {"name": name, "mimeType": "text/plain", "buffer": network_file.read_bytes()}
        page.get_by_label("File of interactions").set_input_files(file)
        nodes = spectrabc.read_network(network_file).n_nodes
        expect(page.locator("[data-part=reading] dd").first).to_have_text(str(nodes))
        for model in ("DACR", "LPA", "SF"):
            page.locator("label", has=page.get_by_text(model, exact=True)).uncheck()
        for summary in ("When to stop", "Priors"):
            page.get_by_text(summary, exact=True).press("Enter")
        fields = {"Genome size": 500, "Particles": 60, "Seed": 2, "Most generations": 2}
        for label, value in fields.items():
            page.get_by_label(label).fill(str(value))
        page.get_by_label("DAC: delta").fill("beta(2, 2)")
        button(page, "Start the fit").press("Enter")

        expect(page.locator(".status")).to_have_text("unsettled")
        expect(page.locator("h1")).to_have_text(name)
        run = server.run(page.url.rpartition("/")[2])
        priors = {
            each["name"]: each["priors"] for each in run["provenance"]["settings"]["candidates"]
        }
        assert list(priors) == ["DA", "DAC", "DACL"]
        assert [each["delta"]["kind"] for each in priors.values()] == ["uniform", "beta", "uniform"]

        expect(page.locator("#summary")).to_contain_text("How large is the interactome?")
        assert drawn(page) >= {"probabilities", "sampler", "whole-network", "sample-degrees"}
        with saved(page, button(page, "Particles (CSV)"), tmp_path).open() as rows:
            assert len(list(csv.DictReader(rows))) == 60
        assert json.loads(saved(page, button(page, "Run (JSON)"), tmp_path).read_text())

        # A calibration cannot be started before its cost has been shown.
        expect(button(page, "Start the calibration")).to_be_hidden()
        page.get_by_label("Data sets").first.fill("6")
        page.get_by_label("Budget").fill("1000")
        page.keyboard.press("Enter")
        expect(page.locator("[data-part=cost]")).to_contain_text("1,000 simulations")
        button(page, "Start the calibration").press("Enter")
        expect(page.locator("[data-figure=confusion] .chart svg")).to_be_visible()
        on_dashboard = drawn(page)
        report = saved(page, button(page, "Download report"), tmp_path)

        page.get_by_role("link", name="Runs").press("Enter")
        expect(page.get_by_role("link", name=name)).to_be_visible()
        page.get_by_role("link", name="Workers").press("Enter")
        expect(page.locator("tbody tr")).to_have_count(1)

    with visit(browser, report.as_uri(), width=375) as page:
        expect(page.locator("h1")).to_have_text(name)
        assert drawn(page) == on_dashboard
        assert not overflows(page)
        picture = saved(page, button(page, "Save as PNG: Model probabilities"), tmp_path)
        assert dots_per_inch(picture.read_bytes()) == 216

        page.evaluate("() => dispatchEvent(new Event('beforeprint'))")
        assert drawn(page) > on_dashboard
        page.evaluate("() => dispatchEvent(new Event('afterprint'))")
        assert drawn(page) == on_dashboard


def test_a_form_sent_before_its_models_arrive_has_the_default_ones(browser, server, network_file):
    routes, waiting = {"**/dashboard/choices": (next_choices := [])}, []
    # The list of runs asks for the choices too, and the list of workers does not.
    with visit(browser, f"{server.url}/#/workers", routes=routes) as page:
        sign_in(page)
        next_choices.append(waiting.append)
        page.get_by_role("link", name="New fit").press("Enter")
        page.get_by_label("File of interactions").set_input_files(network_file)
        page.get_by_label("Genome size").fill("500")
        expect(page.locator("[data-part=reading] dd").first).to_be_visible()
        expect(page.locator("[name=models]")).to_have_count(0)
        button(page, "Start the fit").press("Enter")
        candidates = started(page, server)["provenance"]["settings"]["candidates"]
        waiting.pop().continue_()
    assert {each["name"] for each in candidates} == set(DEFAULT_MODELS)


@pytest.mark.slow
def test_the_form_shows_the_cost_and_forgets_it(browser, server, network_file):
    with visit(browser, f"{server.url}/") as page:
        sign_in(page)
        page.get_by_role("link", name="New fit").press("Enter")
        page.get_by_label("File of interactions").set_input_files(network_file)
        page.get_by_text("When to stop", exact=True).press("Enter")
        for label, value in {"Genome size": 500, "Particles": 20, "Most generations": 1}.items():
            page.get_by_label(label).fill(str(value))
        button(page, "Show the cost").press("Enter")
        cost = page.locator("[data-part=cost]")
        expect(cost).to_contain_text("on one worker")
        page.get_by_label("Particles").fill("30")
        expect(cost).to_have_text("")


@pytest.mark.slow
def test_polling_leaves_the_reader_alone(browser, server, network_file):
    options = {"genome_size": 500, "particles": 30, "models": ["DAC"], "max_generations": 1}
    run_id = server.submit(network_file, **options, seed=1)
    with visit(browser, f"{server.url}/#/runs/{run_id}", 375, ["401", "ERR_INTERNET"]) as page:
        sign_in(page, "wrong")
        expect(page.get_by_role("alert")).to_have_text("The server refused that token.")
        sign_in(page)
        expect(page.locator("#summary")).to_contain_text("How large is the interactome?")
        drawn(page)
        assert not overflows(page)

        button(page, "Continue…").press("Enter")
        field = page.get_by_label("Last epsilon")
        field.fill("0")
        figure = page.locator("[data-figure=sampler] .chart svg").element_handle()
        for offline in (True, False):
            page.context.set_offline(offline)
            poll_now(page)
            expect(page.locator("#offline")).to_be_visible(visible=offline)
        expect(field).to_be_focused()
        expect(field).to_have_value("0")
        assert figure.evaluate("drawing => drawing.isConnected")

        # A new generation redraws the sections, around what the reader has folded and is on.
        folded = page.locator("#parameters summary")
        folded.press("Enter")
        server.http.post(f"/runs/{run_id}/continue", json={"max_generations": 2})
        server.ended(run_id)
        poll_now(page)
        expect(page.locator("#sampler")).to_contain_text("generation 2")
        expect(page.locator("#summary")).to_contain_text("How large is the interactome?")
        expect(folded).to_be_focused()
        expect(page.locator("#parameters details table")).to_be_hidden()

        field.press("Enter")
        # Cancelled before it adds a generation, the run would be as it was.
        wait_for(lambda: len(server.run(run_id)["generations"]) > 2)
        button(page, "Cancel").press("Enter")
        expect(page.locator(".status")).to_have_text("cancelled, unsettled")
        expect(button(page, "Continue…")).to_be_focused()
        assert server.run(run_id)["provenance"]["settings"]["epsilon"] == 0


def test_a_failed_run_says_why_and_can_be_deleted(browser, server, network_file):
    run_id = server.submit(network_file, genome_size=500, particles=10, models=["GATED"])
    with visit(browser, f"{server.url}/#/runs/{run_id}") as page:
        sign_in(page)
        expect(page.locator(".status")).to_have_text("failed, no posterior")
        expect(page.locator("[data-part=error]")).to_contain_text("GATES")
        expect(button(page, "Download report")).to_be_hidden()
        assert server.http.get(f"/runs/{run_id}/report").status_code == 409
        page.once("dialog", lambda dialog: dialog.accept())
        button(page, "Delete").press("Enter")
        expect(page.locator("h1")).to_have_text("Runs")
    assert server.http.get(f"/runs/{run_id}").status_code == 404


@pytest.mark.slow
def test_only_the_shell_is_public_and_a_client_gets_the_same_report(server, network_file, tmp_path):
    options = {"genome_size": 500, "particles": 30, "models": ["DAC"], "max_generations": 1}
    run_id = server.ended(server.submit(network_file, **options, seed=1))["id"]
    shell = httpx.get(server.url, trust_env=False)
    assert "script-src 'self';" in shell.headers["content-security-policy"]
    for path in (f"runs/{run_id}/report", f"dashboard/runs/{run_id}", "dashboard/choices"):
        assert httpx.get(f"{server.url}/api/v1/{path}", trust_env=False).status_code == 401

    client = spectrabc.Client(server.url, TOKEN)
    file = spectrabc.report(run_id, tmp_path / "report.html", server=client, progress=False)
    assert "Checks of fit" in file.read_text(encoding="utf-8")
    assert server.http.get(f"/runs/{run_id}/report").content == file.read_bytes()

    page = server.get(f"/dashboard/runs/{run_id}")
    assert page["content"]["figures"]
    assert server.get(f"/dashboard/runs/{run_id}", known=page["version"])["content"] is None


@pytest.mark.slow
def test_empty_waiting_and_refused(browser, redis, network_file, tmp_path):
    with (
        Server(SPECTRABC_HOME=tmp_path, SPECTRABC_BROKER_URL=redis.url) as server,
        visit(browser, f"{server.url}/", allowed=["404", "422"]) as page,
    ):
        expect(page.get_by_text("No runs yet")).to_be_visible()
        page.goto(f"{server.url}/#/workers")
        expect(page.get_by_text("No workers")).to_be_visible()
        page.goto(f"{server.url}/#/runs/abc")
        expect(page.get_by_role("alert")).to_contain_text("no run")

        page.goto(f"{server.url}/#/new")
        page.get_by_label("File of interactions").set_input_files(network_file)
        page.get_by_text("Priors", exact=True).press("Enter")
        page.get_by_label("Genome size").fill("3")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("smaller than the network")
        expect(page.locator(".cause")).to_be_in_viewport()
        page.get_by_label("Genome size").fill("500")
        page.keyboard.press("Enter")
        expect(page.locator(".status")).to_have_text("waiting")
        expect(page.locator("[data-part=fitJob]")).to_contain_text("worker")

        page.goto(f"{server.url}/#/workers")
        redis.kill()
        expect(page.get_by_role("alert")).to_contain_text("The broker cannot be reached")
        expect(page.get_by_text("No workers")).to_be_hidden()
        redis.start()
        expect(page.get_by_text("No workers")).to_be_visible()


@pytest.mark.slow
@pytest.mark.usefixtures("without_pool")
def test_a_models_own_words_stay_text(browser, network_file, tmp_path):
    """The report is given names that no catalogue would take, as a stored run may hold any."""
    model, parameter = f"</script>{MARKUP}\\", 'a.b[0]"\\<!--'
    options = {"genome_size": 500, "particles": 30, "max_generations": 1, "seed": 1}
    options |= {"models": "DA,DAC", "model_priors": {"DA": 1e-9}}
    run = spectrabc.fit(network_file, workers=1, progress=False, **options)

    def renamed(document):
        text = document.model_dump_json().replace('"DAC"', json.dumps(model))
        return text.replace('"delta"', json.dumps(parameter))

    particles = [Particle.model_validate_json(renamed(each)) for each in run.particles()]
    findings = RunView(Run.model_validate_json(renamed(run)), particles)
    (tmp_path / "report.html").write_text(report_html(findings), encoding="utf-8")
    with visit(browser, (tmp_path / "report.html").as_uri()) as page:
        assert len(drawn(page)) == 6
        expect(page.locator("#summary")).to_contain_text(model)
        expect(page.locator("[data-figure^=pairs] .chart")).to_contain_text(parameter)
        expect(page.locator("img")).to_have_count(0)


@pytest.fixture(scope="module")
def scored_file(tmp_path_factory, network_file):
    """Every other interaction scores 0.95, and the rest 0.5."""
    path, rows = (
        tmp_path_factory.mktemp("scored") / "scored.tsv",
        network_file.read_text().split("\n"),
    )
    lines = [f"{row}\t{0.95 if k % 2 else 0.5}" for k, row in enumerate(rows) if row]
    path.write_text("\n".join(["protein1\tprotein2\tscore", *lines]))
    return path


def started(page, server):
    """The run whose page opens. It is cancelled, since only its settings matter."""
    page.wait_for_url("**/#/runs/*")
    run_id = page.url.rpartition("/")[2]
    server.http.post(f"/runs/{run_id}/cancel")
    return server.run(run_id)


@pytest.mark.slow
def test_the_form_shows_its_options_marks_errors_and_keeps_its_state(
    browser, server, network_file, scored_file
):
    routes, allowed = {"**/api/v1/runs": (next_start := [])}, ["401", "422", "ERR_FAILED"]
    with visit(browser, f"{server.url}/#/new", allowed=allowed, routes=routes) as page:
        sign_in(page)
        file, score = page.get_by_label("File of interactions"), page.get_by_label("Least score")
        start, alert = button(page, "Start the fit"), page.get_by_role("alert")
        file.set_input_files(scored_file)
        page.get_by_label("Genome size").fill("500")
        page.get_by_text("How to read it").click()
        score.fill("0.7-")
        start.click()
        expect(score).to_have_attribute("aria-invalid", "true")
        expect(alert.first).to_have_text("Least score: This must be a number.")

        # The cut-off holds for the next file too, in plain view and in the page's own words.
        score.fill("0.9")
        page.get_by_text("How to read it").click()
        file.set_input_files(network_file)
        expect(page.locator("[data-part=active]")).to_contain_text("Least score 0.9")
        expect(alert.first).to_contain_text("“Least score” needs")
        file.set_input_files(scored_file)
        button(page, "Clear these").click()
        expect(page.locator("[data-part=active]")).to_be_hidden()

        # A prior that depends on the data shows its default too.
        expect(page.get_by_label("LPA: m")).to_have_attribute("placeholder", re.compile("^uniform"))
        for section, label, wrong, cause in (
            ("When to stop", "Most seconds", "-5", "This must be greater than 0."),
            (
                "Priors",
                "DACL: delta",
                "loguniform(0, 1)",
                "The lower limit must be greater than 0.",
            ),
            ("Priors", "DACL: delta", "uniform(0, 2)", "must lie between 0 and 1."),
        ):
            summary, field = page.get_by_text(section, exact=True), page.get_by_label(label)
            summary.click()
            field.fill(wrong)
            summary.click()
            start.click()
            expect(field).to_be_focused()
            expect(page.locator(".cause")).to_contain_text(cause)
            field.fill("")
            summary.click()

        page.get_by_text("The screen", exact=True).click()
        page.get_by_label("Assay").first.select_option("imperfect")
        page.get_by_label("Prior of sensitivity").fill("0.3")
        page.get_by_text("Distance and sampler").click()
        page.locator("[name=distance]").select_option("auto")
        page.get_by_role("link", name="Workers").click()
        expect(page.locator("h1")).to_have_text("Workers")
        page.go_back()
        page.evaluate("() => sessionStorage.setItem('spectrabc-token', 'expired')")
        poll_now(page)
        sign_in(page)

        next_start.append(lambda route: route.abort())
        start.click()
        expect(alert).to_contain_text(re.compile("cannot be reached|the server is back"))
        poll_now(page)
        expect(alert).to_contain_text("the server is back")

        # One slow press, straight from the field, starts the fit on what the field now says.
        score.fill("0.9")
        page.evaluate(PATIENT_TIMERS)
        with page.expect_response("**/api/v1/networks"):
            start.hover()
            page.mouse.down()
        page.mouse.up()
        found = started(page, server)["provenance"]
    assert found["network"]["options"] == {"min_score": 0.9}
    assert found["settings"]["assay_priors"]["sensitivity"]["value"] == 0.3
    assert found["settings"]["distance"] == "learned"
    assert found["settings"]["min_acceptance"] == LEARNED.min_acceptance


@pytest.mark.slow
def test_runs_are_named_found_compared_and_fitted_again(browser, server, network_file, tmp_path):
    file = Path(shutil.copy(network_file, tmp_path / "thrice.tsv"))
    changes = [{"name": MARKUP}, {"particles": 24}, {"priors": {"delta": "beta(2, 2)"}}]
    ids = [server.ended(server.submit(file, **QUICK | each))["id"] for each in changes]
    with visit(browser, f"{server.url}/") as page:
        sign_in(page)
        rows = page.locator("tbody tr")
        page.get_by_label("Search").fill("THRICE")
        expect(rows).to_contain_text(["delta beta(2, 2)", "particles 24", MARKUP])
        expect(rows.locator(".status")).to_have_text(["unsettled"] * 3)
        for run_id in ids[0], ids[2]:
            page.get_by_label(run_id).check()
        button(page, "Compare ticked runs (2)").click()
        expect(page.locator("#comparison")).to_contain_text("The prior of delta in DAC differs")
        expect(page.locator("#comparison th[scope=col]").nth(1)).to_have_text(MARKUP)
        assert drawn(page) == {"comparison"}

        page.goto(f"{server.url}/#/runs/{ids[2]}")
        for question in ("Which process?", "Does it fit?", "How large is the interactome?"):
            answer = page.locator(".answers > div", has_text=question)
            expect(answer).to_be_in_viewport(ratio=1)
        button(page, "Rename…").click()
        page.get_by_label("Name", exact=True).fill("With a prior")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("With a prior")

        page.get_by_role("link", name="Fit again with these settings").click()
        expect(page.get_by_label("DAC: delta")).to_have_value("beta(2, 2)")
        expect(page.get_by_label("DAC: delta")).to_be_visible()
        button(page, "Start the fit").click()
        assert (
            started(page, server)["provenance"]["settings"]
            == server.run(ids[2])["provenance"]["settings"]
        )

        other = server.upload(file, giant_component="true")
        page.go_back()
        page.get_by_label("Or an earlier upload").select_option(other["id"])
        expect(page.locator("[data-part=active]")).to_contain_text("largest component")
        button(page, "Start the fit").click()
        assert started(page, server)["provenance"]["network"]["id"] == other["id"]


@pytest.mark.slow
def test_a_runs_page_stays_true(browser, server, network_file):
    run_id = server.ended(server.submit(network_file, **QUICK))["id"]
    for data_sets in 4, 2:
        asked = {"data_sets": data_sets, "particles": 20, "max_simulations": 1000}
        job = server.http.post(f"/runs/{run_id}/calibrations", json=asked).raise_for_status().json()
        wait_for(lambda job=job: server.get(f"/jobs/{job['id']}")["status"] == "finished")
    endless = {"data_sets": 2, "epsilon": 1e-9, "max_simulations": 10**8}
    job = server.http.post(f"/runs/{run_id}/calibrations", json=endless).raise_for_status().json()
    routes = {"**/continue": (next_continue := [])}
    with visit(browser, f"{server.url}/#/runs/{run_id}", allowed=["409"], routes=routes) as page:
        sign_in(page)
        expect(page.locator("#methods")).to_contain_text("4 networks of known origin")
        button(page, "Show this calibration").press("Enter")
        expect(page.locator("#methods")).to_contain_text("2 networks of known origin")

        button(page, "Continue…").press("Enter")
        page.get_by_label("Most generations").fill("2")
        page.keyboard.press("Enter")
        expect(page.locator("#sampler")).to_contain_text("generation 2")
        expect(page.locator("#calibration")).to_contain_text(
            "The run has gone on since this calibration"
        )
        button(page, "Stop the calibration").press("Enter")
        wait_for(lambda: server.get(f"/jobs/{job['id']}")["status"] == "cancelled")

        button(page, "Continue…").press("Enter")
        page.get_by_label("Last epsilon").fill("0")
        # Someone else continues the run just before this request arrives.
        requests = []

        def overtaken(route):
            requests.append(route.request.post_data_json)
            server.http.post(f"/runs/{run_id}/continue", json={"epsilon": 0})
            wait_for(lambda: server.run(run_id)["status"] == "running")
            route.continue_()

        next_continue.append(overtaken)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("is already running")
        assert requests == [{"epsilon": "0"}]
        server.cancel(run_id)
        expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.slow
def test_a_printed_report_keeps_every_column_and_legend(browser, database, network_file, tmp_path):
    options = QUICK | {"models": DEFAULT_MODELS, "particles": 120, "assay": "imperfect"}
    run = in_process.fit(database, network_file, **options | {"model_priors": {"DA": 1.5}})
    file = spectrabc.report(run, tmp_path / "report.html", predict=False)
    with visit(browser, file.as_uri()) as page:
        page.evaluate("() => { document.body.style.fontFamily = 'DejaVu Sans'; }")
        expect(page.locator("figure:not(:has(.paper .role-mark))")).to_have_count(0)
        # Each last cell gets a mark of its own, since its number may stand elsewhere too.
        cells = page.locator("tr > :last-child").evaluate_all(
            "cells => cells.map((cell, k) => (cell.append(`|${k}|`), cell.textContent))"
        )
        assert len(page.locator("#prediction tbody").first.locator("tr").all()) == 7
        for paper in "A4", "Letter":
            margin = dict.fromkeys(("top", "right", "bottom", "left"), "1cm")
            sheets = pypdf.PdfReader(io.BytesIO(page.pdf(format=paper, margin=margin))).pages
            text = "".join("".join(sheet.extract_text() for sheet in sheets).split())
            assert [cell for cell in cells if "".join(cell.split()) not in text] == []
        fonts = [font.get_object() for font in sheets[0]["/Resources"]["/Font"].values()]
        assert any("DejaVuSans" in font.get("/BaseFont", "") for font in fonts)

        # A4 leaves 718 pixels. No figure is shrunk to fit them, and no legend passes its edge.
        page.emulate_media(media="print")
        assert (
            max(
                page.locator(".paper svg").evaluate_all(
                    "all => all.map(s => s.width.baseVal.value)"
                )
            )
            <= 718
        )
        degrees = page.locator("[data-figure=sample-degrees] .paper")
        edge = degrees.locator("svg").bounding_box()
        labels = degrees.locator(".role-legend-label text").all()
        assert {each.text_content() for each in labels} == {
            "Observed",
            "All models",
            *DEFAULT_MODELS,
        }
        assert all(
            (box := each.bounding_box())["x"] + box["width"] <= edge["x"] + edge["width"]
            for each in labels
        )


def test_several_files_are_pooled_or_refused(browser, server, tmp_path):
    files = plain_screens.written(tmp_path, test_screens.SCREENS)
    with visit(browser, f"{server.url}/#/new", width=360, allowed=["422"]) as page:
        sign_in(page)
        page.get_by_label("File of interactions").set_input_files([files[0], files[0]])
        expect(page.get_by_role("alert").filter(visible=True)).to_contain_text("repeats")
        page.get_by_label("File of interactions").set_input_files(files)
        expect(page.locator("[data-part=reading]")).to_contain_text("In both 2 and 3")
        for summary in ("The screen", "When to stop"):
            page.get_by_text(summary, exact=True).press("Enter")
        expect(page.get_by_label("Baits tested")).to_be_hidden()
        fields = {"Genome size": 300, "Particles": 20, "Seed": 1, "Most generations": 1}
        for label, value in (fields | {"Prior of false_share_2": 0.1}).items():
            page.get_by_label(label).fill(str(value))
        button(page, "Start the fit").press("Enter")
        expect(page.locator("#screens")).to_contain_text("One more would add")
        expect(button(page, "Calibrate…")).to_be_hidden()
        assert not overflows(page)
        page.get_by_role("link", name="Fit again").press("Enter")
        expect(page.get_by_label("Prior of false_share_2")).to_have_value("fixed(0.1)")


def test_typed_priors_outlast_a_change_of_files(browser, server, tmp_path):
    files = plain_screens.written(tmp_path, test_screens.SCREENS)
    with visit(browser, f"{server.url}/#/new") as page:

        def choose(*numbers):
            page.get_by_label("File of interactions").set_input_files([files[k] for k in numbers])
            edges = spectrabc.read_network([files[k] for k in numbers]).n_edges
            expect(page.locator("[data-part=reading] dd").nth(1)).to_have_text(str(edges))

        def typed():
            fields = page.locator("[data-part=assayPriors] input")
            return dict(
                fields.evaluate_all("all => all.flatMap(f => f.value ? [[f.name, f.value]] : [])")
            )

        sign_in(page)
        page.get_by_text("The screen", exact=True).press("Enter")
        page.get_by_label("Prior of bait_spread").fill("1")
        choose(0, 1)
        assert typed() == {"priors.bait_spread": "1"}
        expect(page.get_by_label("Prior of bait_spread_2")).to_have_attribute("placeholder", "1")
        page.get_by_label("Prior of protein_effect").fill("0.5")
        page.get_by_label("Prior of false_share_1").fill("0.1")
        page.get_by_label("Prior of false_share_2").fill("0.2")
        choose(2)
        assert typed() == {"priors.bait_spread": "1"}
        choose(1, 2)  # A screen's own prior goes with its file, and not with its number.
        general = {"priors.bait_spread": "1", "priors.protein_effect": "0.5"}
        assert typed() == general | {"priors.false_share_1": "0.2"}
        button(page, "Clear the settings").press("Enter")
        choose(0, 1)
        assert typed() == {}


def test_too_many_files_are_refused_unsent(browser, server):
    empty = [{"name": f"{k}.tsv", "mimeType": "text/plain", "buffer": b""} for k in range(9)]
    with visit(browser, f"{server.url}/#/new") as page:
        sign_in(page)
        page.get_by_label("File of interactions").set_input_files(empty)
        alert = page.get_by_role("alert").filter(visible=True)
        assert alert.inner_text() == "The limit is 8 screens, and 9 were given."


def test_an_empty_dashboard_offers_the_yeast_screens(browser, home):
    with (
        Server("--workers", 1, SPECTRABC_HOME=home) as empty,
        visit(browser, f"{empty.url}/") as page,
    ):
        page.get_by_role("link", name="Try four screens of yeast").press("Enter")
        expect(page.locator("[data-part=reading]")).to_contain_text("4. yeast_yu2008.tsv")
        expect(page.get_by_label("Genome size")).to_have_value("5900")
