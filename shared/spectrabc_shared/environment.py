"""The versions and hardware on which a seed's result can be repeated bit for bit."""

import os
import platform
from functools import cache
from importlib.metadata import version

lazy from llvmlite.binding import get_host_cpu_name

NUMERICS_VERSION = 6
"""Raise this with any change to the numbers that a seed gives."""

# The last bits of an eigenvalue depend on the number of BLAS threads.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)

_LIBRARIES = ("spectrabc", "numpy", "scipy", "numba", "scikit-learn")
VERSIONED = (*_LIBRARIES, "numerics")


@cache
def environment() -> dict[str, str]:
    found = dict(numerics())
    found["python"] = platform.python_version()
    found["system"] = f"{platform.system()} {platform.machine()}"
    found["cpu"] = get_host_cpu_name()
    if kernel := os.environ.get("OPENBLAS_CORETYPE"):
        found["openblas_coretype"] = kernel
    return found


@cache
def numerics() -> dict[str, str]:
    """What a worker must share with its server, for a seed to give the same numbers on both."""
    return {name: version(name) for name in _LIBRARIES} | {"numerics": str(NUMERICS_VERSION)}


def refusal(theirs: dict[str, str]) -> str | None:
    """Why a worker with these `numerics` may not work for this server, if it may not."""
    ours = numerics()
    differences = [
        f"{name} is {theirs.get(name, 'absent')} on the worker and "
        f"{ours.get(name, 'absent')} on the server"
        for name in ours | theirs
        if ours.get(name) != theirs.get(name)
    ]
    return f"It would give different numbers: {'; '.join(differences)}." if differences else None
