"""Choosing the device that scores."""

from __future__ import annotations

__lazy_modules__ = [
    "spectrabc_worker.cuda.backend",
    "spectrabc_worker.cuda.trial",
    "spectrabc_worker.spectra.backend",
]

import os
import subprocess
import sys
from functools import cache
from importlib.util import find_spec
from typing import Literal, NamedTuple

from spectrabc_shared.errors import InputError
from spectrabc_shared.types import Device
from spectrabc_worker.cuda.backend import CudaBackend
from spectrabc_worker.cuda.trial import check_against_cpu
from spectrabc_worker.spectra.backend import Backend, CpuBackend

_TRIAL_SECONDS = 300  # It may have to compile the kernels.
_UNUSABLE = "No CUDA device can be used: "
_NO_CUPY = 'CuPy is not installed (pip install ".[gpu]")'


class Choice(NamedTuple):
    kind: Literal["cpu", "cuda"]
    name: str = "cpu"
    passed_over: str | None = None
    """Why `auto` did not take a GPU, although CuPy is installed."""


def choose(wanted: Device) -> Choice:
    """`auto` takes a GPU if one works. `cuda` raises `InputError` if none does."""
    if wanted == "cpu" or (wanted == "auto" and find_spec("cupy") is None):
        return Choice("cpu")
    found = _try_gpu() if find_spec("cupy") else Choice("cpu", passed_over=_UNUSABLE + _NO_CUPY)
    if wanted == "cuda" and found.passed_over:
        raise InputError(found.passed_over)
    return found


@cache
def _try_gpu() -> Choice:
    """In a process that exits: a card in exclusive mode has room for only the one that scores."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=_TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Choice("cpu", passed_over=f"{_UNUSABLE}its trial took over {_TRIAL_SECONDS} s")
    said = done.stdout.strip().rpartition("\n")[2]
    if done.returncode == 0:
        return Choice("cuda", said)
    crash = f"{_UNUSABLE}its trial ended with code {done.returncode}"
    return Choice("cpu", passed_over=said if said.startswith(_UNUSABLE) else crash)


@cache
def open_backend(kind: Literal["cpu", "cuda"]) -> Backend:
    """`cuda` raises `InputError` unless a GPU works, and then holds it until the process ends."""
    if kind == "cpu":
        return CpuBackend()
    try:
        return _open_cuda()
    except Exception as error:  # CuPy reports a missing driver, card or library in many ways.
        missing = isinstance(error, ModuleNotFoundError) and error.name == "cupy"
        cause = _NO_CUPY if missing else " ".join(str(error).split())
        if "InsufficientDriver" in cause:
            cause += ' (CUDA 13 needs driver 580; for an older one, pip install ".[gpu-cuda12]")'
        raise InputError(_UNUSABLE + cause) from None


def _open_cuda() -> Backend:
    import cupy
    import cupyx

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Threads beyond the cores cover for those that wait on the device.
    backend = CudaBackend(cupy, cupyx.errstate, threads=min((cores or 1) + 2, 32))
    check_against_cpu(backend)
    return backend


if __name__ == "__main__":
    try:
        print(open_backend("cuda").name)
    except InputError as refusal:
        print(refusal)
        sys.exit(1)
