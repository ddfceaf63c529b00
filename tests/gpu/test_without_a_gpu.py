import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from spectrabc_shared.errors import InputError
from spectrabc_worker import devices
from spectrabc_worker.cuda.backend import SOURCE
from spectrabc_worker.spectra.probing import probe
from tests.gpu.workload import CPU, graph


@pytest.fixture(scope="module")
def batch():
    return [probe(graph(seed).matrices[0], 1, seed) for seed in range(8)]


@pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is installed on Linux only")
@pytest.mark.parametrize("architecture", ["sm_75", "sm_90"])
def test_nvrtc_compiles_the_kernel_without_a_warning(architecture):
    from cuda.bindings import nvrtc

    _, program = nvrtc.nvrtcCreateProgram(SOURCE.encode(), b"lanczos.cu", 0, [], [])
    (status,) = nvrtc.nvrtcCompileProgram(program, 1, [f"-arch={architecture}".encode()])
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.strip(b"\0")) == (nvrtc.nvrtcResult.NVRTC_SUCCESS, b"")
    assert nvrtc.nvrtcGetCUBINSize(program)[1] > 0


def test_the_order_of_threads_changes_no_bit(stand_in, batch):
    forward, backward = (stand_in(reverse=way)[0].lanczos(batch, 1, 20) for way in (False, True))
    assert np.array_equal(forward, backward)


def test_a_batch_is_one_launch_unless_memory_is_short(stand_in, batch):
    (roomy, large), (tight, small) = stand_in(), stand_in(free=10**6)
    assert np.array_equal(roomy.lanczos(batch, 1, 5), tight.lanczos(batch, 1, 5))
    assert (large.launches, small.launches, small.refusals) == ([8], [2] * 4, 0)


def test_batches_shrink_when_memory_runs_out_and_stay_small(stand_in, batch):
    backend, xp = stand_in(largest=100_000)
    assert np.array_equal(backend.lanczos(batch, 1, 5), stand_in()[0].lanczos(batch, 1, 5))
    refusals = xp.refusals
    backend.lanczos(batch, 1, 5)
    assert xp.refusals == refusals > 0


def test_batches_grow_again_after_a_passing_shortage(stand_in, batch):
    backend, xp = stand_in(largest=10)
    with pytest.raises(MemoryError):
        backend.lanczos(batch, 1, 5)
    xp.largest = 2**33
    backend.lanczos(batch, 1, 5)
    assert xp.launches == [len(batch)]


def test_a_matrix_past_a_threads_share_gets_the_whole_device(stand_in, batch):
    backend, matrix = stand_in(free=1000)[0], batch[0].matrix
    assert backend.eigenvalues(matrix) == pytest.approx(CPU.eigenvalues(matrix), abs=1e-3)
    assert len(backend.lanczos(batch, 1, 5)) == len(batch)


def test_a_matrix_past_the_whole_device_is_an_error(stand_in, batch):
    backend = stand_in(largest=1000)[0]
    for _ in range(2):  # The second would hang if the first had kept the device.
        with pytest.raises(MemoryError):
            backend.eigenvalues(batch[0].matrix)


@pytest.fixture
def open_cuda(monkeypatch):
    """Open the device on a machine whose `cupy` is the one given, or missing."""

    def call(xp):
        monkeypatch.setitem(sys.modules, "cupy", xp)
        monkeypatch.setitem(sys.modules, "cupyx", xp and SimpleNamespace(errstate=xp.errstate))
        return devices.open_backend.__wrapped__("cuda")

    return call


def test_a_gpu_opens_only_if_it_works(open_cuda, stand_in):
    def no_driver():
        raise RuntimeError("cudaErrorInsufficientDriver")

    assert open_cuda(stand_in()[1]).name == "cuda stand-in"
    driverless, wrong = stand_in()[1], stand_in()[1]
    driverless.cuda.runtime.getDevice = no_driver
    wrong.sqrt = np.negative
    for xp, cause in [
        (None, "not installed"),
        (driverless, "Driver.*gpu-cuda12"),
        (wrong, "CPU's eigenvalues"),
    ]:
        with pytest.raises(InputError, match=cause):
            open_cuda(xp)


EXCLUSIVE_CARD = """
import ctypes, fcntl, sys
from tests.gpu.stand_in import StandIn

sys.modules["cupy"] = sys.modules["cupyx"] = card = StandIn(ctypes.CDLL({library!r}))
card.context, card.__spec__ = open({lock!r}, "w"), __spec__
fcntl.flock(card.context, fcntl.LOCK_EX | fcntl.LOCK_NB)
"""


@pytest.fixture
def install_cupy(tmp_path, monkeypatch):
    def call(source):
        (tmp_path / "cupy.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{Path(__file__).parents[2]}")
        monkeypatch.delitem(sys.modules, "cupy", raising=False)
        devices._try_gpu.cache_clear()

    yield call
    devices._try_gpu.cache_clear()


@pytest.mark.slow
def test_a_card_in_exclusive_mode_is_left_to_the_process_that_scores(
    install_cupy, stand_in, tmp_path
):
    import spectrabc

    library = str(stand_in()[1].library._name)
    install_cupy(EXCLUSIVE_CARD.format(library=library, lock=str(tmp_path / "context")))
    options = {"particles": 5, "max_generations": 1, "scoring": "exact", "progress": False}
    run = spectrabc.fit(
        spectrabc.simulate("LPA", 40, seed=1), genome_size=50, check=False, **options
    )
    assert run.provenance.devices == ["cuda stand-in"]
    assert devices.choose("cpu").kind == "cpu"


@pytest.mark.parametrize(
    ("source", "cause"),
    [("raise OSError('no libcuda')", "no libcuda"), ("import os; os._exit(9)", "code 9")],
)
def test_auto_says_why_it_passed_over_cupy_and_cuda_refuses(install_cupy, source, cause):
    from spectrabc.engines.pool import plan_pool

    install_cupy(source)
    assert re.match(f"Scoring on cpu, .* No CUDA device .*{cause}", str(plan_pool("auto", 1)))
    with pytest.raises(InputError, match=cause):
        plan_pool("cuda", 1)
