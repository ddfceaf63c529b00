from spectrabc_shared.analyses.prediction import PredictionResult, PredictionTask
from spectrabc_worker.numerics.backend import Backend


def run(task: PredictionTask, backend: Backend) -> PredictionResult:
    raise NotImplementedError
