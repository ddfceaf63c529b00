"""Several screens of one organism: pooling them, the refusals, and all that takes such a run."""

import json
import zipfile
from pathlib import Path

import networkx
import numpy as np
import pytest

import spectrabc
from spectrabc import InputError, read_network
from spectrabc.documents.comparison import compare_runs
from spectrabc.documents.exports import export_text
from spectrabc.documents.listing import search
from spectrabc.present.findings import sentence
from spectrabc.present.pages.methods import methods
from spectrabc.present.pages.report import report_html
from spectrabc.present.run_view import RunView
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.cost import pilot
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.fit.sampler import learner_in
from spectrabc_scheduler.smc.population import Population
from spectrabc_scheduler.smc.proposal import State, build_proposal, parameter_values
from spectrabc_scheduler.smc.reserve import Reserve
from spectrabc_scheduler.store import generations
from spectrabc_scheduler.store.database import Database
from spectrabc_shared.jobs.kinds import CALIBRATE, SPECTRUM
from spectrabc_shared.problem.network import Fingerprint
from spectrabc_shared.problem.observation import joint_assay
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.screens import unnumbered
from spectrabc_shared.problem.spec import FitRequest, Stopping
from spectrabc_shared.problem.statistics import feature_names
from spectrabc_shared.results.findings import Finding
from spectrabc_worker.learning import perceptron
from spectrabc_worker.learning.distance import Learner, gaps
from tests.api import in_process
from tests.statistics import Z
from tests.worker import plain_screens

GENOME, SENSITIVITIES = 300, (0.15, 0.25, 0.35)
WHOLE = spectrabc.simulate("LPA", GENOME, {"m": 5}, seed=1)
SCREENS = plain_screens.simulate(
    WHOLE, GENOME, (0, 0), [(s, (0.1, 1, 0, 1, 1)) for s in SENSITIVITIES], np.random.default_rng(1)
)
OPTIONS = {
    "genome_size": GENOME,
    "models": "DAC,LPA",
    "distance": "auto",
    "assay": "imperfect",
    "particles": 60,
    "seed": 1,
    "max_generations": 5,
    "device": "cpu",
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return plain_screens.written(tmp_path_factory.mktemp("screens"), SCREENS)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory, files):
    with Database.in_folder(tmp_path_factory.mktemp("fitted")) as database:
        # With fewer particles, one or two of them set the top of the size's interval.
        yield database, in_process.fit(database, files, **OPTIONS | {"particles": 300})


def resolved(**options):
    request = FitRequest.parse({"genome_size": GENOME, **options})
    return resolve(request, read_network(SCREENS).summary())


def test_inspect_gives_the_overlaps_of_the_yeast_screens(capsys):
    files = spectrabc.yeast_screens()
    found = json.loads(in_process.command(capsys, "inspect", *files, "--json")[1])
    rows = [[line.split("\t") for line in file.read_text().splitlines()[1:]] for file in files]
    pairs = [{frozenset(row) for row in each if row[0] != row[1]} for each in rows]
    assert [each["edges"] for each in found["screens"]] == [738, 607, 1880, 1605]
    assert found["edges"] == len(set.union(*pairs))
    assert len(found["overlaps"]) == 6
    for each in found["overlaps"]:
        first, second = (pairs[number - 1] for number in each["screens"])
        assert each["interactions"] == len(first & second)
        assert each["proteins"] == len(frozenset.union(*first) & frozenset.union(*second))
    text = in_process.command(capsys, "inspect", *files)[1]
    assert "Screens 1 and 2 share 304 proteins, 114 interactions" in text


def test_a_list_may_mix_the_kinds_of_network_and_one_alone_is_itself(files):
    mixed = read_network([networkx.Graph(SCREENS[0]), np.array(SCREENS[1]), SCREENS[2]])
    assert mixed.overlaps == read_network(files).overlaps
    for k, pairs in enumerate(SCREENS):
        own = mixed.edges[mixed.found_by >> k & 1 > 0]
        assert sorted(tuple(sorted(int(mixed.names[n]) for n in row)) for row in own) == pairs
    assert read_network(files[:1]).id == read_network(files[0]).id


def renamed(pairs, form):
    return [(form.format(u), form.format(v)) for u, v in pairs]


UNRELATED = spectrabc.simulate("LPA", GENOME, {"m": 2}, seed=2)


@pytest.mark.parametrize(
    ("screens", "cause"),
    [
        ([SCREENS[0], renamed(SCREENS[1], "Q{}")], "screen 2 shares only 0 .* other identifiers"),
        ([renamed(SCREENS[0], "y{}"), renamed(SCREENS[1], "Y{}")], "upper and lower case"),
        ([*SCREENS[:2], *(renamed(each, "Q{}") for each in SCREENS[:2])], "screen 3 shares only"),
        ([SCREENS[0], SCREENS[1], SCREENS[0][5:]], "screen 1 repeats screen 3"),
        ([SCREENS[0], SCREENS[0][10:] + SCREENS[1]], "screen 2 contains screen 1"),
        (
            [SCREENS[0], [[f"G{n}" if n % 3 else n for n in pair] for pair in SCREENS[1]]],
            "in screen 2 have names of a form that screen 1 never uses",
        ),
        (
            [*SCREENS, sorted({pair for each in SCREENS for pair in each[::3]})],
            "The other screens hold .* in screen 4",
        ),
        ([SCREENS[1], UNRELATED], "an unrelated network would share about"),
        ([read_network(SCREENS[:2]), SCREENS[2]], "already several screens"),
        ([read_network(SCREENS[0], giant_component=True), SCREENS[1]], "must each be whole"),
        (SCREENS * 3, "The limit is 8 screens, and 9 were given"),
    ],
)
def test_screens_that_would_give_a_wrong_size_are_refused(screens, cause):
    with pytest.raises(InputError, match=cause):
        read_network(screens)


def test_priors_are_not_moved_to_another_screen():
    exported = Fingerprint.of(read_network(SCREENS[::-1]).summary())
    with pytest.raises(InputError, match="order, which was screen 3, screen 2, screen 1"):
        resolved(expected_network=exported, assay="imperfect")
    with pytest.raises(InputError, match="no screen with that number"):
        resolved(priors={"false_share_4": 0.1})


@pytest.mark.parametrize(
    "option",
    [
        {"assay": "perfect"},
        {"distance": "adjacency"},
        {"scoring": "exact"},
        {"epsilon": 5},
        {"observation": "giant"},
        {"screened": GENOME},
        {"baits": 100},
    ],
    ids=lambda option: next(iter(option)),
)
def test_options_for_one_file_are_refused(option):
    with pytest.raises(InputError, match="does not go with several screens") as refusal:
        resolved(**option)
    assert refusal.value.fields.keys() == option.keys()


def test_an_export_of_one_file_and_one_of_several_are_not_exchanged(database, files, tmp_path):
    for exported, given, cause in [
        (files[0], files, "a fit of one file, .* several screens"),
        (files[0], read_network(files), "a fit of one file, .* several screens"),
        (files, files[0], "a fit of 3 screens, .* one file"),
    ]:
        run = runs.get(database, in_process.start(database, exported, **OPTIONS).job.id)
        (config := tmp_path / "run.json").write_text(export_text(run, "json", None, None))
        for function in spectrabc.plan_fit, spectrabc.fit:
            with pytest.raises(InputError, match=f"run.json was exported from {cause}"):
                function(given, config=config, workers=1)


def test_an_uninformed_parameter_is_named_once_with_its_screens():
    names = ["protein_effect", "bait_share_1", "bait_spread_2", "bait_share_3"]
    vague = [{"model": "DAC", "parameter": "delta"}]
    vague += [{"model": "the assay", "parameter": name} for name in names]
    assert sentence(Finding.of("notes", "still_prior", parameters=vague)).startswith(
        "The data left DAC's delta, the screens' protein_effect, bait_share (screens 1 and 3) and "
        "bait_spread (screen 2) uninformed"
    )


def test_the_methods_say_which_parameters_the_screens_share(database, files):
    lease = in_process.start(database, files, **OPTIONS, priors={"false_share_2": 0.1})
    text = methods(RunView(runs.get(database, lease.job.id), []))[0]
    assert f"screen1.tsv ({len(SCREENS[0])} interactions)" in text
    assert "grown to 300 proteins and screened 3 times" in text
    shared, own = text.split("The screens shared ")[1].split("Each had its own ")
    for name in (each.name for each in joint_assay(3).parameters):
        assert unnumbered(name) in (shared if unnumbered(name) == name else own)
    assert "false_share_2 ~ fixed(0.1)" in own
    assert "sensitivity ~ loguniform(0.001, 1)" in own


def test_a_prior_goes_to_every_screen_unless_one_has_its_own():
    priors = {"false_share_2": 0.3, "false_share": 0.1, "sensitivity_3": "loguniform(0.2, 0.5)"}
    spec = resolved(priors=priors)
    assert [spec.assay_priors[f"false_share_{k}"].value for k in (1, 2, 3)] == [0.1, 0.3, 0.1]
    assert [each.sensitivity for each in spec.observation.screens][1:] == [(1e-3, 1), (0.2, 0.5)]
    with pytest.raises(InputError, match="can only be a range"):
        resolved(priors={"sensitivity": 0.2})
    with pytest.raises(InputError, match="false_share_4"):
        resolved(priors={"false_share_4": 0.2})


def test_the_proposal_in_factors_weighs_its_draws_back_to_the_prior():
    """The models have two parameters and one, so a screen's columns differ between them."""
    spec, rng = resolved(models="DAC,LPA", priors={"bait_spread_2": 1}), np.random.default_rng(0)
    candidates, model = spec.joint_candidates(), np.arange(400) % 2
    unit = rng.beta(1.5, 1.2, (400, len(candidates[0].priors)))
    theta, weight = parameter_values(candidates, model, unit), np.full(400, 1 / 400)
    last = Population(model, unit, theta, model, weight, np.zeros((400, 1)))
    state = State(2, [last], [Reserve.empty(len(each.free), 1) for each in candidates])
    proposal = build_proposal(spec, state, 1, None)
    found, evidence = proposal.weigh(proposal.draw(0, 4096), np.zeros((4096, 1)), 4096)
    values = np.column_stack([found.model, found.unit[:, : len(candidates[1].free)]])
    errors = np.sqrt(found.weight**2 @ (values - 0.5) ** 2)
    assert np.all(np.abs(found.weight @ values - 0.5) < Z * errors)
    assert np.all(values[:, 2:].mean(axis=0) > 0.5)  # Unweighted, they lean as the particles do.
    assert evidence == pytest.approx(1, abs=Z * np.sqrt(np.sum(found.weight**2) + 5 / 2048))


@pytest.mark.slow
def test_the_fit_finds_the_size_and_each_sensitivity(fitted):
    _, run = fitted
    assert run.observation == "pooled"
    assert run.learning
    assert run.check.edges.lower <= len(WHOLE) <= run.check.edges.upper
    assert run.check.edges.upper < 0.6 * run.provenance.settings.observation.edge_limit
    for screen, truth in zip(run.check.screens, SENSITIVITIES, strict=True):
        assert screen.sensitivity.lower <= truth <= screen.sensitivity.upper
        assert 0 < screen.new_interactions.mean < screen.interactions
        assert screen.seen_share.mean < run.check.seen_share.mean
    assert run.check.screens[1].parameters["bait_share"] == run.assay.parameters["bait_share_2"]


@pytest.mark.slow
def test_the_terminal_the_report_and_the_exports_give_each_screen(fitted):
    database, run = fitted
    view = RunView.gather(
        run, analyses.of_run(database, run.id), lambda *at: runs.particles(database, *at)
    )
    assert {"shared_interactions", "pairwise_overlaps"} <= view.prediction.fit_checks.checks.keys()
    for text in str(run), report_html(view):
        assert all(words in text for words in ("One more would add", "3. screen3.tsv"))
        assert "Together the 3 screens saw" in text
    text = " ".join(methods(view))
    assert all(words in text for words in ("size was scaled by 4", "kernel for each screen"))
    header = export_text(run, "csv", None, lambda _: view.particles).splitlines()[0]
    assert {"detectability_spread", "screened_share_3"} <= set(header.split(","))
    assert search(runs.entries(database), "screen2.tsv").keys() >= {run.id}


@pytest.mark.slow
def test_an_export_repeats_the_run_though_it_is_stopped_and_resumed(
    fitted_once, database, files, tmp_path
):
    _, run = fitted_once("screens", files, **OPTIONS)
    assert run.learning
    (config := tmp_path / "run.json").write_text(export_text(run, "json", None, None))
    stopped = in_process.fit(database, files, config, max_generations=1, check=False)
    with pytest.raises(InputError, match="cannot take an epsilon"):
        runs.resume(database, stopped.id, Stopping(epsilon=1))
    again = in_process.drive(runs.resume(database, stopped.id, Stopping(max_generations=5)))
    assert again.generations == run.generations
    assert not compare_runs([run, again]).differences


@pytest.mark.slow
def test_what_needs_one_network_refuses_the_run(fitted):
    database, run = fitted
    with pytest.raises(InputError, match="only a fit of one network can be calibrated"):
        analyses.submit(database, CALIBRATE.name, run.id, CALIBRATE.request.parse({}))
    with pytest.raises(InputError, match="its samples are not those of one file"):
        analyses.submit(
            database,
            SPECTRUM.name,
            run.provenance.network.id,
            SPECTRUM.request.parse({"run": run.id}),
        )


@pytest.mark.slow
def test_a_spread_that_presses_on_its_prior_is_warned_of(database):
    alike = [(0.2, (0, 1, 0, 1, 1))] * 2
    screens = plain_screens.simulate(WHOLE, GENOME, (2.5, 0), alike, np.random.default_rng(1))
    known = {"m": 5, "false_share": 0, "bait_share": 1, "bait_spread": 0, "screened_share": 1}
    known |= {"loading": 1, "detectability_spread": "uniform(0, 2) or 0 with chance 0.2"}
    options = OPTIONS | {"models": "LPA", "priors": known, "check": False}
    run = in_process.fit(database, screens, **options)
    assert any("detectability_spread=uniform(0, 3) or 0" in text for text in run.warnings)


@pytest.mark.slow
def test_a_dry_run_takes_several_screens(files, monkeypatch):
    monkeypatch.setattr(pilot, "_SECONDS", 0.3)
    plan = spectrabc.plan_fit(files, workers=1, progress=False, **OPTIONS)
    assert plan.simulations > OPTIONS["particles"] * OPTIONS["max_generations"]


def test_the_examples_are_copied_out_and_overwrite_nothing(capsys, tmp_path):
    for _ in range(2):
        assert in_process.command(capsys, "examples", tmp_path)[0] == 0
    copy = tmp_path / "yeast" / spectrabc.yeast_screens()[0].name
    assert copy.read_bytes() == spectrabc.yeast_screens()[0].read_bytes()
    copy.write_text("mine")
    code, _, error = in_process.command(capsys, "examples", tmp_path)
    assert (code, copy.read_text()) == (2, "mine")
    assert "is not the example" in error


def test_the_wheel_holds_the_examples_with_their_licence(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(Path(__file__).parents[2])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    wanted = ["LICENSE", "README.md", *(file.name for file in spectrabc.yeast_screens())]
    with zipfile.ZipFile(wheel) as archive:
        assert {f"spectrabc/examples/yeast/{name}" for name in wanted} <= set(archive.namelist())


@pytest.mark.slow
def test_the_overlaps_count_directly_in_the_distance(fitted):
    database, run = fitted
    with database.read() as connection:
        arrays = generations.arrays(connection, run.id, run.learning.generation)
    learner = Learner(learner_in(arrays, 1.0))
    for each in learner.quick, learner.full:  # As if it had learned to ignore everything.
        each.layers[-1][0][:] = 0
    data, names = arrays["learner data features"], feature_names(3)

    def gap(name):
        moved = data + learner.full.scale * (np.array(names) == name)
        return gaps(learner.summaries(moved[None]), learner.summaries(data[None])[0])[0]

    # Three pairs, and those found twice and three times, together count as the size does: 4 ** 2.
    other = gap("proteins shared by screens 1 and 3")
    for name in "interactions shared by screens 1 and 3", "interactions in at least 3 screens":
        assert gap(name) - other == pytest.approx(16 / 5, rel=1e-3)


def test_one_chance_overlap_does_not_outweigh_everything():
    features = np.random.default_rng(0).normal(size=(50, 3)) * [1, 1, 0]
    arrays = perceptron.train(features, features[:, :1], 0)
    arrays = {prefix + name: arrays[name] for prefix in ("quick ", "full ") for name in arrays}
    learner = Learner(arrays | {"anchors": np.array([1, 2]), "anchor scale": np.array(4.0)})
    none, one = learner.estimates(np.log1p([[0, 0, 0], [0, 0, 1]]))
    assert one[-1] - none[-1] == pytest.approx(4 / 2**0.5 * np.log(2) / 0.25)


@pytest.mark.parametrize("name", ["sensitivity", "sensitivity_2", "loading", "loading_2"])
def test_a_bad_prior_is_blamed_under_the_name_that_it_was_given(name):
    with pytest.raises(InputError) as refusal:
        resolved(priors={name: "uniform(0, 5)"})
    assert refusal.value.fields.keys() == {f"priors.{name}"}
