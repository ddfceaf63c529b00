"""Model averaging and the checks of fit, on real fits. Most drive the tasks in this process."""

import json
import re
from functools import partial

import networkx as nx
import numpy as np
import pytest
from pydantic import TypeAdapter

import spectrabc
from spectrabc.functions.analyses import Prediction
from spectrabc_scheduler.engine.loop import Loop
from spectrabc_scheduler.jobs import analyses
from spectrabc_scheduler.jobs.fit import runs
from spectrabc_scheduler.jobs.predict import averaging, draws
from spectrabc_scheduler.store import generations
from spectrabc_shared.jobs.prediction import PredictionRequest, PredictionTask, Simulate
from spectrabc_shared.problem import catalogue
from spectrabc_shared.problem.catalogue import find_model
from spectrabc_shared.problem.models import ModelSpec, Parameter
from spectrabc_shared.problem.priors import Fixed, Uniform
from spectrabc_shared.problem.resolving import resolve
from spectrabc_shared.problem.spec import FitRequest, Problem
from spectrabc_shared.protocol.tasks import TaskResult
from spectrabc_shared.types import Observation
from spectrabc_shared.wire import ModelRef
from spectrabc_worker.observation.schemes import observe
from spectrabc_worker.summaries import features
from spectrabc_worker.tasks.dispatch import run_task
from tests import command
from tests.scheduler.toy import Shuffler, drive
from tests.service.stack import Server

GENOME = 160
WHOLE = spectrabc.simulate("DACL", GENOME, {"delta": 0.5, "alpha": 0.2, "m": 2}, seed=1)
SAMPLE = observe(WHOLE, Observation("uniform", GENOME, 100), 1)
RESULT = TypeAdapter(TaskResult)
UNUSED = Parameter("unused", "has no effect", 0, 1, Fixed(value=0.3), 0.3)


class Here(Shuffler):
    """Runs the real tasks, in any order, with their results sent through JSON too."""

    def poll(self, timeout):
        if not self.waiting:
            return []
        ticket = self.rng.choice(list(self.waiting))
        return [
            (ticket, RESULT.validate_json(run_task(self.waiting.pop(ticket)).model_dump_json()))
        ]


def fit(database, edges=SAMPLE, giant=False, **options):
    network = spectrabc.read_network(edges, giant_component=giant)
    defaults = {"genome_size": GENOME, "particles": 40, "max_generations": 3, "seed": 1}
    # Each test asks for its own prediction.
    own = {"scoring": "exact", "assay": "perfect", "check": False}
    spec = resolve(FitRequest.parse(defaults | own | options), network.summary())
    return drive(runs.start(database, network, spec), Here())


def predict(database, run, executor=None, **options):
    request = PredictionRequest.parse({"simulations": 39, **options})
    job, lease = analyses.start(database, "predict", run.id, request)
    loop = Loop(executor or Here())
    loop.add(lease)
    while loop.busy:
        loop.step()
    job = analyses.get(database, job.id)
    assert job.status == "finished", job.error
    json.dumps(job.result.model_dump(), allow_nan=False)
    return Prediction(**dict(job.result))


def install(monkeypatch, name, grow, parameter=UNUSED, version=1):
    """By default, a model with no free parameter."""
    model = ModelSpec(name, version, name, (parameter,), grow)
    monkeypatch.setitem(catalogue._registered, name.casefold(), model)


def graph_of(edges, n_nodes):
    graph = nx.empty_graph(n_nodes)
    graph.add_edges_from(edges.tolist())
    return graph


def shares_by_degree(graph, band):
    degrees = np.array([degree for _, degree in graph.degree if degree])
    bins = zip(band.first, band.last, strict=True)
    return [np.mean((low <= degrees) & (degrees <= high)) / (high - low + 1) for low, high in bins]


def test_the_averages_are_those_of_the_accepted_repeats(database):
    """The reference finds the accepted repeats anew, by a plain dense solve of every repeat."""
    run = fit(database, repeats=3, screened=100, models="DAC,LPA,DACL")
    found, data = predict(database, run), graph_of(SAMPLE, 100)
    observed, n_observed = np.linalg.eigvalsh(nx.to_numpy_array(data)), len(np.unique(SAMPLE))
    accepted = []
    for particle in runs.particles(database, run.id, None):
        theta, near = np.array(list(particle.parameters.values())), []
        for seed in range(particle.seed, particle.seed + 3):
            whole = find_model(particle.model).load()(GENOME, theta, seed, GENOME**2)
            sample = graph_of(observe(whole, run.provenance.settings.observation, seed), 100)
            spectrum = np.linalg.eigvalsh(nx.to_numpy_array(sample))
            if np.sum((spectrum - observed) ** 2) <= run.epsilon + 1e-5:
                near.append((graph_of(whole, GENOME), sample))
        accepted += [(particle.model, particle.weight / len(near), *pair) for pair in near]
    assert 40 < found.networks == len(accepted) < 120

    band = found.degree_distribution
    shares = [shares_by_degree(sample, band) for *_, sample in accepted]
    assert band.mean == pytest.approx(np.average(shares, 0, [row[1] for row in accepted]))
    assert band.observed == pytest.approx(shares_by_degree(data, band))

    predictions = {None: found, **found.models}
    assert len(predictions) > 2
    for name, prediction in predictions.items():
        possible = [
            (weight, whole)
            for model, weight, whole, _ in accepted
            if name in (None, model)
            and whole.size() >= len(SAMPLE)
            and GENOME - nx.number_of_isolates(whole) >= n_observed
        ]
        weights, wholes = zip(*possible, strict=True)
        full = prediction.full_network
        for estimate, values in (
            (full.edges, [whole.size() for whole in wholes]),
            (full.transitivity, [nx.transitivity(whole) for whole in wholes]),
            (full.isolated_share, [nx.number_of_isolates(whole) / GENOME for whole in wholes]),
        ):
            assert estimate.mean == pytest.approx(np.average(values, weights=weights))
            ends = np.quantile(values, [0.025, 0.975], weights=weights, method="inverted_cdf")
            assert (estimate.lower, estimate.upper) == pytest.approx(ends)
        shares = [shares_by_degree(whole, full.degree_distribution) for whole in wholes]
        assert full.degree_distribution.mean == pytest.approx(np.average(shares, 0, weights))

    owners = [run.models[name] for name in found.parameters["delta"].models]
    assert len(owners) == 2
    assert found.parameters["delta"].mean == pytest.approx(
        np.average(
            [m.parameters["delta"].mean for m in owners], weights=[m.probability for m in owners]
        )
    )


@pytest.mark.parametrize("distance", ["adjacency", "laplacian"])
@pytest.mark.parametrize("scheme", ["detected", "giant", "uniform"])
def test_each_observation_and_distance_measures_the_data(database, scheme, distance):
    screened = {"screened": 100} if scheme == "uniform" else {}
    run = fit(database, giant=scheme == "giant", distance=distance, **screened)
    found, network = predict(database, run), run.provenance.network
    checks = found.fit_checks
    assert run.observation == scheme
    assert checks.model == max(run.models, key=lambda name: run.models[name].probability)
    assert checks.simulations == checks.usable + checks.no_sample + checks.runaway

    data = nx.Graph(SAMPLE.tolist())
    giant = max(nx.connected_components(data), key=len)
    data = data.subgraph(giant) if scheme == "giant" else data
    laplacian = nx.normalized_laplacian_spectrum(data)
    expected = {
        "edges": data.size(),
        "max_degree": max(degree for _, degree in data.degree),
        "transitivity": nx.transitivity(data),
        "m1": np.sum(np.isclose(laplacian, 1)),
        "giant_component": len(giant),
    }
    assert {name: checks.checks[name].observed for name in expected} == pytest.approx(expected)
    assert checks.spectra["laplacian"].observed[-len(data) :] == pytest.approx(laplacian, abs=1e-4)
    assert all(len(check.simulated) == checks.usable for check in checks.checks.values())
    assert checks.tolerance.distance == distance
    assert checks.tolerance.between_simulations.lower > 0
    for prediction in (found, *found.models.values()):
        assert prediction.full_network.proteins_with_partners.lower >= network.nodes


def test_the_order_of_tasks_does_not_matter_and_the_seed_moves_only_the_checks(database):
    first, second = fit(database), fit(database)
    found = predict(database, first, Here(slots=1), simulations=199)
    again = predict(database, second, Here(slots=8, seed=5), simulations=199)
    assert found.model_dump(exclude={"run_id"}) == again.model_dump(exclude={"run_id"})
    other = predict(database, first, simulations=199, seed=2)
    assert other.full_network == found.full_network
    assert other.fit_checks.checks != found.fit_checks.checks


def test_a_ring_lattice_is_flagged_in_plain_words(database):
    ring = np.array(nx.watts_strogatz_graph(100, 4, 0).edges)
    found = predict(database, fit(database, ring, max_generations=5), simulations=199)
    checks = found.fit_checks
    assert checks.fits is False
    assert checks.p_value <= 0.05
    assert checks.failed
    assert all(checks.checks[name].label in checks.verdict for name in checks.failed)
    assert "does not fit" in checks.verdict
    assert any("may well lie outside" in note for note in found.notes)


def test_networks_smaller_than_the_data_are_left_out(database, monkeypatch):
    """Odd seeds give a clique on too few proteins, and a wide epsilon accepts it."""

    def grow(n_nodes, theta, seed, max_edges):
        graph = nx.complete_graph(25) if seed % 2 else nx.cycle_graph(n_nodes)
        return np.array(graph.edges, np.int32)

    install(monkeypatch, "Two", grow)
    path = np.array(nx.path_graph(100).edges)
    wide = {"models": "Two", "screened": 100, "epsilons": [5000], "max_generations": 1}
    found = predict(database, fit(database, path, **wide))
    assert found.full_network.proteins_with_partners.mean == GENOME
    assert found.degree_distribution.last[-1] > 10  # The samples still include the cliques.
    assert any("leaves out" in note for note in found.notes)
    even = sum(each.seed % 2 == 0 for each in runs.particles(database, found.run_id, None))
    assert found.models["Two"].ess == pytest.approx(even)
    # The whole network is a cycle, and the data a path with two ends.
    assert re.search(r"2 to 3 +98.00% +[\d.]+% +100.00%", str(found))
    assert found.parameters["unused"].mean == found.parameters["unused"].upper == 0.3

    dense = np.array(nx.watts_strogatz_graph(100, 8, 0).edges)
    found = predict(database, fit(database, dense, **wide))
    assert found.full_network.edges.upper == len(dense)
    assert any("only a lower bound" in note for note in found.notes)


def test_three_proteins_observed_whole_are_their_own_prediction(database):
    found = predict(
        database, fit(database, [("a", "b"), ("b", "c")], genome_size=3), simulations=199
    )
    edges = found.full_network.edges
    assert (edges.mean, edges.lower, edges.upper) == (2, 2, 2)
    assert found.full_network.isolated_share.upper == 0
    assert found.fit_checks.fits
    assert "the whole network is the data" in str(found)


def test_lost_simulations_are_counted_by_cause(monkeypatch):
    graphs = [nx.path_graph(2), nx.complete_graph(40), nx.cycle_graph(40)]
    tried = set()

    def grow(n_nodes, theta, seed, max_edges):
        tried.add(seed)
        return np.array(graphs[min(seed % 4, 2)].edges, np.int32)

    install(monkeypatch, "Three", grow)
    step = Simulate(
        problem=Problem(
            models=[ModelRef(name="Three", version=1, n_parameters=1)],
            observation=Observation("detected", 40, 20),
            distance="adjacency",
            n_edges=15,
        ),
        model=np.zeros(3, int),
        theta=np.zeros((3, 1)),
        seed=np.array([100, 201, 302]),
        observed=np.zeros(20),
        epsilon=1,
        paired=np.zeros(3, bool),
        groups=np.arange(21),
    )
    columns = run_task(PredictionTask(step=step)).columns
    assert tried == {100, 101, 102, 201, 202, 302}
    assert (columns["no_sample"].sum(), columns["runaway"].sum(), len(columns["m1"])) == (1, 2, 3)


def test_a_model_that_seldom_gives_a_sample_gets_no_verdict(database, monkeypatch):
    def grow(n_nodes, theta, seed, max_edges):
        return WHOLE if seed % 200 == 0 else WHOLE[:1]

    install(monkeypatch, "Rare", grow)
    found = predict(database, fit(database, models="Rare", particles=3, max_generations=1))
    checks = found.fit_checks
    assert (checks.fits, checks.p_value, checks.checks) == (None, None, {})
    assert checks.no_sample > 20 * checks.usable
    assert "could not be checked" in str(found)


def test_parameters_that_share_only_a_name_stay_apart(database, monkeypatch):
    other = Parameter("m", "something else", 100, 101, Uniform(lower=100, upper=101), 100)
    install(monkeypatch, "Other", lambda *_: WHOLE, other)
    found = predict(database, fit(database, models="LPA,Other", max_generations=1))
    assert found.parameters["m (Other)"].lower >= 100 > found.parameters["m (LPA)"].upper


def test_a_parameter_is_averaged_only_where_it_has_one_mechanism(database):
    found = predict(database, fit(database, models="DA,DAC,DACL,DACR", max_generations=1))
    groups = {(name.split()[0], *each.models) for name, each in found.parameters.items()}
    assert groups == {
        *(("alpha", "DA", "DAC", "DACL", "DACR"), ("p", "DACL", "DACR")),
        *(("delta", "DA"), ("delta", "DAC", "DACL", "DACR"), ("m", "DACL"), ("m", "DACR")),
    }


def test_two_particles_give_no_interval(database):
    found = predict(
        database, fit(database, models="DACL", particles=2, max_generations=4, screened=100)
    )
    assert re.search(r"delta +DACL +[\d.]+ +too few particles", str(found))


def test_path_lengths_are_those_of_the_giant_component():
    graph = nx.gnm_random_graph(60, 55, seed=1)
    giant = graph.subgraph(max(nx.connected_components(graph), key=len))
    found = features.statistics(np.array(graph.edges), 60, with_m1=False)
    assert found["mean_path"] == pytest.approx(nx.average_shortest_path_length(giant))
    assert found["eccentricity"] == pytest.approx(np.mean([*nx.eccentricity(giant).values()]))


def test_repeats_of_a_particle_do_not_shrink_the_error():
    rng = np.random.default_rng(1)
    values, weight, particle = rng.normal(size=50), rng.random(50), np.arange(50)
    estimate = partial(averaging.estimate, factors=np.ones(50))
    once = estimate(values, weight, particle)
    repeated = estimate(*(np.repeat(each, 9) for each in (values, weight, particle)))
    assert repeated.model_dump() == pytest.approx(once.model_dump())


def test_a_run_that_had_not_settled_is_said_to_be_so(database):
    def warned(**options):
        run = fit(database, models="LPA", particles=20, **options)
        return any("had not settled" in note for note in predict(database, run).notes)

    assert warned(max_generations=2)
    assert warned(epsilon=400)
    assert not warned(max_generations=None, min_acceptance=0.1)


def test_m1_is_not_counted_in_samples_when_the_data_are_too_large_for_it(database, monkeypatch):
    asked = []
    monkeypatch.setattr(features, "nullity", lambda edges, n_nodes: asked.append(len(edges)))
    found = predict(database, fit(database, max_generations=1))
    assert asked == [len(SAMPLE)]
    assert len(found.fit_checks.checks) == 8
    assert any("m1 was not checked" in note for note in found.notes)


def test_too_many_accepted_repeats_are_thinned(database, monkeypatch):
    monkeypatch.setattr(draws, "MAX_REGROWN", 25)
    run = fit(database)
    with database.read() as connection:
        population = generations.population(connection, run.id, 3)
    chosen, weight, _ = draws.accepted(population, np.random.default_rng(0))
    own = population.weight[np.isin(population.seed, chosen.seed)]
    assert weight == pytest.approx(own / own.sum())
    assert any("25 were taken at random" in note for note in predict(database, run).notes)


def test_a_run_made_with_other_versions_is_refused(database, monkeypatch):
    install(monkeypatch, "Mine", lambda *_: WHOLE)
    run = fit(database, models="Mine", max_generations=1)
    with monkeypatch.context() as patch:
        patch.setattr("spectrabc_shared.problem.observation.SCHEMES_VERSION", 999)
        with pytest.raises(spectrabc.InputError, match="the versions here are 999"):
            spectrabc.predict(run)
    install(monkeypatch, "Mine", lambda *_: WHOLE, version=2)
    with pytest.raises(spectrabc.InputError, match="version 1 of Mine"):
        analyses.submit(database, "predict", run.id, PredictionRequest())
    assert spectrabc.jobs(run) == []


def test_a_better_sampler_or_scorer_leaves_a_run_predictable(database, monkeypatch):
    run = fit(database, max_generations=1)
    with database.write() as connection:
        connection.exec_driver_sql("""UPDATE jobs SET environments = '[{"numerics": "0"}]'""")
    assert predict(database, run).networks == run.provenance.settings.particles


def test_a_model_that_changed_without_saying_so_is_caught(database, monkeypatch):
    install(monkeypatch, "Mine", lambda *_: WHOLE)
    run = fit(database, models="Mine", max_generations=1)
    install(monkeypatch, "Mine", lambda *_: WHOLE[:1])
    with pytest.raises(RuntimeError, match="Mine that the run accepted did not regrow"):
        predict(database, run)


@pytest.mark.slow
def test_python_the_command_and_a_server_agree(database, home):
    run = fit(database)
    found = spectrabc.predict(run, workers=1, progress=False)
    assert found.fit_checks.verdict[:40] in str(found)
    assert command.document("predict", run.id[:6]) == found.model_dump(mode="json")
    assert len(spectrabc.jobs(run)) == 1

    refused = command.run("predict", run.id, "--simulations", 5)
    assert refused.returncode == 2
    assert refused.stderr.startswith("Error: simulations")

    twin = fit(database)
    with Server("--workers", 1, SPECTRABC_HOME=home) as server:
        served = spectrabc.predict(twin, server=server.url, progress=False)
        assert server.http.post(f"/runs/{twin.id}/predictions").json()["status"] == "finished"
        bad = server.http.post(f"/runs/{twin.id}/predictions", json={"simulations": 10**9})
    assert bad.status_code == 422
    assert served.model_dump(exclude={"run_id"}) == found.model_dump(exclude={"run_id"})
