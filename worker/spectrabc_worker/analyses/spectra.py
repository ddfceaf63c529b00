from spectrabc_shared.analyses.spectra import SpectraResult, SpectraTask
from spectrabc_worker.numerics.backend import Backend


def run(task: SpectraTask, backend: Backend) -> SpectraResult:
    raise NotImplementedError
