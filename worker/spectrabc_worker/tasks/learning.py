"""The tasks by which a fit learns its distance."""

import numpy as np

from spectrabc_shared.jobs.learning import (
    Assessed,
    AssessTask,
    DescribeTask,
    NamedArrays,
    TrainTask,
)
from spectrabc_shared.protocol.tasks import OffsetTask
from spectrabc_shared.types import Sample
from spectrabc_worker.devices import open_backend
from spectrabc_worker.learning import assessment, features, perceptron
from spectrabc_worker.learning.distance import Learner, gaps, offsets_from_data
from spectrabc_worker.loading import load_experiment
from spectrabc_worker.spectra.backend import Backend


def describe(task: DescribeTask, backend: Backend) -> NamedArrays:
    fewest, most = task.problem.allowed_edges(task.epsilon)
    experiment, size = load_experiment(task.problem, most), task.problem.observation.sample_size
    rows, samples, whole_edges = [], [], []
    for row, seed in enumerate(task.seed.tolist()):
        whole, edges = experiment.run(task.model[row], task.theta[row], seed)
        if whole is not None and edges is not None and fewest <= len(edges) <= most:
            rows.append(row)
            samples.append(Sample(edges, size, seed))
            whole_edges.append(len(whole))
    arrays = {"rows": np.array(rows, np.int64), "whole_edges": np.array(whole_edges, np.int64)}
    found = features.features(samples, backend, len(task.problem.observation.screens)).astype(
        np.float32
    )
    return NamedArrays(arrays={**arrays, "features": found})


def train(task: TrainTask) -> NamedArrays:
    found = perceptron.train(task.features.astype(np.float64), task.targets, task.seed)
    return NamedArrays(arrays=dict(found))


def assess(task: AssessTask) -> Assessed:
    learner, rows = Learner(task.learner), task.features.astype(np.float64)
    data = features.features_of_data(task.edges, task.n_nodes, open_backend("cpu"))
    unseen, model = rows[task.trained_on :], task.model[task.trained_on :]
    return Assessed(
        data_features=data,
        distances=gaps(learner.summaries(rows), learner.summaries(data[None])[0]),
        outline_distances=features.outline_distances(rows, data, task.n_nodes),
        assessment=assessment.assess(learner, data, unseen, model, task.names, task.n_screens),
    )


def offsets(task: OffsetTask) -> NamedArrays:
    problem, samples = task.problem, []
    experiment = load_experiment(problem, problem.allowed_edges(task.epsilon)[1])
    for model, theta, seed in zip(task.model, task.theta, task.seed.tolist(), strict=True):
        edges = experiment.accepted(model, theta, seed)
        samples.append(Sample(edges, problem.observation.sample_size, seed))
    return NamedArrays(arrays={"offsets": offsets_from_data(samples, task.observed)})
