from spectrabc_shared.analyses.calibration import CalibrationResult, CalibrationTask
from spectrabc_worker.numerics.backend import Backend


def run(task: CalibrationTask, backend: Backend) -> CalibrationResult:
    raise NotImplementedError
