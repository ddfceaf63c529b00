"""What results say of a learned distance and of an imperfect assay."""

import csv
import html
import json
import re

import numpy as np
import pytest

import spectrabc
from spectrabc.documents.comparison import compare_runs
from spectrabc.documents.exports import particles_csv
from spectrabc.documents.listing import listed_run
from spectrabc.present.figures.catalogue import figures_of
from spectrabc.present.glossary import trait
from spectrabc.present.pages.methods import methods
from spectrabc.present.pages.sections import sections_of
from spectrabc.present.run_view import RunView
from spectrabc.present.text.progress import LiveProgress
from spectrabc.readers.config import fit_options
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.fit import caveats, runs
from spectrabc_scheduler.smc.adjustment import adjusted_values
from spectrabc_scheduler.store import generations
from spectrabc_scheduler.store.database import Database
from spectrabc_shared.problem.priors import parse_prior, widened
from spectrabc_shared.problem.spec import FitRequest
from spectrabc_shared.results.learning import Contrast
from spectrabc_worker.loading import load_experiment
from tests.api import in_process
from tests.released.test_store import FOLDER
from tests.scheduler.test_learning import DATA, OPTIONS

ASSAY = ["sensitivity", "false_share", "bait_share", "bait_spread"]
QUICK = OPTIONS | {"distance": "adjacency", "max_generations": 1, "check": False}


@pytest.fixture(scope="module")
def store(fitted_once):
    folder, run = fitted_once("learned", DATA, **OPTIONS)
    with Database.in_folder(folder) as database:
        jobs = analyses.of_run(database, run.id)
        return folder, RunView.gather(run, jobs, lambda *which: runs.particles(database, *which))


@pytest.fixture
def view(store, monkeypatch):
    monkeypatch.setenv("SPECTRABC_HOME", str(store[0]))
    return store[1]


def judged(run, **changes):
    """The run with these fields, and with the findings and the winner that follow from them."""
    run = run.model_copy(update=changes)
    run = run.model_copy(update={"findings": caveats.caveats(run, served=False)})
    return run.model_copy(update={"outcome": caveats.outcome(run), "winner": caveats.winner(run)})


def words_of(text):
    return " ".join(html.unescape(re.sub("<.*?>", " ", text)).split())


def everywhere(view):
    """The result's words in a terminal, and on a page."""
    page = " ".join(section.html for section in sections_of(view).sections)
    return [" ".join(str(view.run).split()), words_of(page)]


def codes(document):
    return {each.code: each.values for each in document.findings}


def test_it_says_how_the_models_were_told_apart(view):
    learning = view.run.learning
    for text in (*everywhere(view), " ".join(methods(view))):
        assert f"picks the right model {learning.accuracy:.0%}" in text
        assert re.search("The spectrum alone, [^.]* gives roughly (DAC|LPA)", text)
        assert "against LPA, the runner-up" in text
        assert all(trait(**dict(each)) in text for each in learning.against["LPA"])
        assert "The data lie among the simulations" in text


def test_data_outside_the_simulations_have_no_winner_in_any_words(view):
    settled = judged(view.run, stop_reason="min_acceptance")
    assert settled.winner == "DAC"
    assert all(
        "explains the data best" in text for text in everywhere(RunView(settled, view.particles))
    )
    unusual = [Contrast(statistic="number of triangles", higher=True)]
    learning = view.run.learning.model_copy(update={"among_simulations": False, "unusual": unusual})
    run = judged(settled, learning=learning)
    assert run.winner is None
    for text in everywhere(RunView(run, view.particles)):
        assert "Which process? None can be named" in text
        assert "How sure? Not sure" in text
        assert "Does it fit? Yes" not in text
        assert "more complex-like clusters. Co-purified complexes" in text
        assert "explains the data best" not in text


@pytest.mark.parametrize(
    ("passes", "stop_reason", "among", "fits", "answer"),
    [
        (True, "min_acceptance", True, True, "Yes"),
        (True, "min_acceptance", False, None, "In doubt"),
        (False, "min_acceptance", True, False, "No "),
        (False, "max_generations", True, None, "Not so far"),
    ],
)
def test_a_result_its_row_and_a_comparison_give_one_verdict(
    view, passes, stop_reason, among, fits, answer
):
    check = view.run.check.model_copy(update={"fits": passes})
    learning = view.run.learning.model_copy(update={"among_simulations": among})
    run = judged(view.run, check=check, stop_reason=stop_reason, learning=learning)
    text = " ".join(str(run).split())
    assert f"Does it fit? {answer}" in text
    assert ("Continue the run before" in text) == (answer == "Not so far")
    assert listed_run(run, []).leader.fits is fits
    assert compare_runs([run, run.model_copy(update={"id": "other"})]).runs[0].leader_fits is fits


def test_a_run_that_never_learned_has_no_winner(view):
    early = view.run.generations[: view.run.learning.generation - 1]
    run = judged(view.run, generations=early, learning=None, stop_reason="unreachable_epsilon")
    assert (run.outcome, run.winner) == ("unsettled", None)
    assert codes(run)["not_learned"] == {"too_rare": True}
    assert "No distance had been learned" in " ".join(methods(RunView(run, [])))


def test_the_two_kinds_of_epsilon_are_marked(view, capsys):
    run, first = view.run, view.run.learning.generation - 1
    kinds = ["adjacency"] * first + ["learned"] * (len(run.generations) - first)
    assert list(run.generations_frame().drop_duplicates("generation").distance) == kinds
    assert re.search("the spectral tolerances? .* then the learned tol", " ".join(methods(view)))
    table = in_process.command(capsys, "show", run.id)[1]
    assert re.findall(r"\d (spectral|learned) +\d", table) == [
        kind.replace("adjacency", "spectral") for kind in kinds
    ]
    LiveProgress("").update(run)
    lines = capsys.readouterr().err.splitlines()
    change = next(k for k, line in enumerate(lines) if line.startswith("Learned a distance"))
    assert lines[change + 1].split()[0] == str(first + 1)

    figures = figures_of(view)
    panels = figures["sampler"].spec["concat"]
    assert [len(each["data"]["values"]) for each in panels[:2]] == [first, len(kinds) - first]
    axes = {
        each["encoding"]["x"]["field"] for each in figures["probabilities-by-epsilon"].spec["layer"]
    }
    assert axes == {"generation"}
    assert view.prediction.learned
    assert view.prediction.fit_checks.tolerance.epsilon == run.learning.spectral_epsilon
    assert "only bounds the search" in view.prediction.fit_checks.tolerance.reading


def test_what_the_screen_saw_is_that_of_the_accepted_simulations(view, store):
    spec, reports = view.run.provenance.settings, len(DATA)
    experiment, rows = load_experiment(spec.problem(reports), 1e9), []
    for particle in view.particles:
        model = [each.name for each in spec.candidates].index(particle.model)
        theta = np.array(list(particle.parameters.values()))
        whole = experiment.grow(model, theta, particle.seed)
        reported = experiment.report(whole, model, theta, particle.seed)
        true, found = ({frozenset(edge) for edge in each.tolist()} for each in (whole, reported))
        rows.append([len(true & found) / len(found), len(true), model])
    weights, rows = np.array([each.weight for each in view.particles]), np.array(rows)
    with Database.in_folder(store[0]) as database, database.read() as connection:
        kept = generations.arrays(connection, view.run.id, len(view.run.generations))
    shares, sizes = adjusted_values(rows[:, :2], rows[:, 2], weights, kept["offsets"]).T
    assert not np.array_equal(sizes, rows[:, 1])
    false, seen = (
        weights @ (reports * (1 - shares)),
        weights @ (reports * shares / sizes).clip(max=1),
    )
    check = view.run.check
    assert (check.false_reports.mean, check.seen_share.mean) == pytest.approx((false, seen))
    assert 0 < false < reports / 2
    for text in everywhere(view):
        assert f"The screen saw {seen:.0%} of the interactions (95%: " in text
        assert f"About {false:.0f} of its {reports:,} reports are likely false (95%: " in text

    ranges = view.prediction.by_sensitivity
    assert sum(each.probability * each.edges.mean for each in ranges) == pytest.approx(
        check.edges.mean
    )
    lowest = [p.adjusted["sensitivity"] <= ranges[0].sensitivity.upper for p in view.particles]
    assert ranges[0].edges.mean == pytest.approx(np.average(sizes, weights=weights * lowest))
    assert codes(check)["leans_on_sensitivity"]["edges_at_low"] > check.edges.mean
    assert "size-by-sensitivity" in figures_of(view)


def test_an_atom_is_drawn_as_a_probability_and_not_as_a_density(view):
    panel = figures_of(view)["assay"].spec["concat"][ASSAY.index("false_share")]
    exact = sum(each.weight for each in view.particles if each.adjusted["false_share"] == 0)
    assert panel["title"]["text"] == f"Exactly 0: {exact:.2f} (prior 0.2)"
    prior, posterior = (
        [row["height"] for row in each["data"]["values"][:-1]] for each in panel["layer"][:2]
    )
    assert prior == pytest.approx([0.8] * len(prior), abs=1e-3)
    assert np.mean(posterior) == pytest.approx(1 - exact, abs=1e-4)


def test_the_exports_and_a_comparison_hold_the_assay(view, database):
    run, means = view.run, {name: view.run.assay.parameters[name].mean for name in ASSAY}
    rows = list(csv.DictReader(particles_csv(run, view.particles).splitlines()))
    assert {
        n: sum(float(r["weight"]) * float(r[f"adjusted.{n}"]) for r in rows) for n in ASSAY
    } == pytest.approx(means)
    assert set(run.to_arviz().posterior) == {"delta", "alpha", *ASSAY}

    others = [{"assay": "perfect"}, {"max_mean_degree": 20, "priors": {"sensitivity": 0.5}}]
    perfect, narrow = (in_process.fit(database, DATA, **QUICK | each) for each in others)
    found = spectrabc.compare(run, perfect, narrow)
    subjects = {each.subject for each in found.differences}
    assert subjects >= {
        "The assay",
        "The limit on the mean degree",
        "The prior of sensitivity in the assay",
    }
    frame = found.to_frame()
    own = frame[frame.model.isna() & (frame.run == run.id)]
    assert dict(zip(own.parameter, own["mean"], strict=True)) == means
    assert "bait_spread" in str(found)
    assert "assumes a perfect screen" in str(perfect)
    assert "perfect screen" not in str(run)


@pytest.mark.parametrize(
    ("priors", "code"),
    [({}, "density_limit"), ({"m": "uniform(0, 1) or 0 with chance 0.1"}, "prior_limit")],
)
def test_m_is_advised_alone_only_if_its_prior_ends_before_the_limit_on_density(
    database, priors, code
):
    run = in_process.fit(database, DATA, **QUICK | {"models": "LPA", "priors": priors})
    model = run.models["LPA"]
    pressing = {"m": model.parameters["m"].model_copy(update={"presses_limit": True})}
    found = codes(judged(run, models={"LPA": model.model_copy(update={"parameters": pressing})}))
    assert found.keys() & {"density_limit", "prior_limit"} == {code}
    assert found[code].get("higher", 100) == 100
    assert found[code].get("wider") in (None, "uniform(0, 2) or 0 with chance 0.1")


def test_a_size_that_reaches_the_limit_on_density_is_said_to(view, database):
    assert "density_limit" not in codes(view.run)
    limited = {"max_mean_degree": 2.2 * len(DATA) / 300, "check": True, "max_generations": 2}
    run = in_process.fit(database, DATA, **QUICK | limited)
    assert f"max_mean_degree={codes(run)['density_limit']['higher']}" in str(run)
    assert "density_limit" in codes(analyses.of_run(database, run.id)[0].result)


def test_an_atom_at_the_top_gives_way_to_a_wider_prior():
    assert widened(parse_prior("uniform(0, 1) or 1 with chance 0.2"), 2) == "uniform(0, 2)"


def test_a_config_of_the_first_release_means_a_perfect_assay_whatever_the_default(monkeypatch):
    class Later(FitRequest, frozen=True):
        assay: str = "imperfect"
        distance: str = "auto"

    monkeypatch.setattr("spectrabc.readers.config.FitRequest", Later)
    over_rest = Later.parse(json.loads((FOLDER / "export.json").read_text())["config"])
    for request in over_rest, fit_options(FOLDER / "export.json", {})[0]:
        assert (request.assay, request.distance) == ("perfect", "adjacency")
    assert Later.parse({"genome_size": 9}).assay == "imperfect"
