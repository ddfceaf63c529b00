"""Kernels compile once, wherever spectrabc is installed, and commands import only what they use."""

import errno
import logging
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from filelock import FileLock, Timeout

import spectrabc
from spectrabc_worker.compiled import caching
from tests.api.in_process import command
from tests.plugins.toys import growing

KERNEL = """
import numpy as np
from spectrabc_worker.compiled import kernel

@kernel
def path(n_nodes, theta, seed, max_edges):
    edges = np.empty((n_nodes - 1, 2), np.int32)
    for node in range(1, n_nodes):
        edges[node - 1, 0], edges[node - 1, 1] = node, seed % node
    return edges
"""
USE = """
import sys, tiny
assert len(tiny.path(9, 0.0, 1, 99)) == 8
print("compiled" if tiny.path.stats.cache_misses else "loaded", "numba.np.linalg" in sys.modules)
"""
COMPILED, LOADED = "compiled True\n", "loaded False\n"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """An installation of one kernel, and a user whose folders are all under `tmp_path`."""
    for name in ("site", "user", "temporary"):
        (tmp_path / name).mkdir()
    (tmp_path / "site" / "tiny.py").write_text(KERNEL)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    return tmp_path / "site"


def block(folder: Path):
    """Root ignores permissions, but nobody can make a folder where a file is."""
    if folder.exists():
        folder.rmdir()
    folder.touch()


def use(at_once=1):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    env = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    command = [sys.executable, "-c", USE]
    started = [subprocess.Popen(command, env=env, **pipes) for _ in range(at_once)]
    return [process.communicate() for process in started]


@pytest.mark.slow
def test_one_of_several_processes_compiles_for_a_read_only_installation(site):
    block(site / "__pycache__")
    (compiled,) = [said for printed, said in use(at_once=3) if not printed.startswith("loaded")]
    assert compiled.startswith("Compiling the numerical kernels")
    assert list((site.parent / "user").rglob("*.nbc"))
    assert use() == [(LOADED, "")]


@pytest.mark.slow
def test_a_user_with_no_home_gets_a_temporary_folder_if_it_is_private(site):
    block(site / "__pycache__")
    block(site.parent / "user")
    assert [use()[0][0], use()[0][0]] == [COMPILED, LOADED]
    (folder,) = (site.parent / "temporary").iterdir()
    folder.chmod(0o777)
    ((printed, said),) = use()
    assert printed == COMPILED
    assert "Set NUMBA_CACHE_DIR" in said


@pytest.mark.slow
def test_the_user_of_a_pool_is_told_once_that_it_compiles(site, monkeypatch, capfd, caplog):
    monkeypatch.syspath_prepend(site)
    options = {"genome_size": 9, "particles": 20, "max_generations": 1, "scoring": "exact"}
    run = spectrabc.fit([(0, 1)], models=[growing("tiny:path")], workers=2, seed=1, **options)
    assert run.error is None
    assert caplog.text.count("Compiling the numerical kernels") == 1
    assert "Compiling" not in capfd.readouterr().err  # Or it would tear the progress bar.


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "spectrabc", *arguments]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_imports_no_heavy_library():
    heavy = {"numpy", "pydantic", "sqlalchemy", "rich", "httpx", "jinja2", "spectrabc_scheduler"}
    found = imported_by("--help")
    assert "typer" in found
    assert not found & heavy


def test_reading_runs_imports_neither_the_pool_nor_the_numerics(database):
    found = imported_by("runs")
    assert "sqlalchemy" in found
    assert not found & {"alembic", "llvmlite", "loky", "numba", "scipy", "spectrabc_worker"}


@pytest.mark.slow
def test_a_numba_whose_private_parts_have_moved_still_caches(site):
    (site / "sitecustomize.py").write_text(
        "from numba.core import caching\ndel caching.UserWideCacheLocator\n"
    )
    assert [use()[0][0].split()[0] for _ in range(2)] == ["compiled", "loaded"]


def test_on_windows_a_locked_index_counts_as_a_miss(tmp_path, monkeypatch):
    from numba.core import caching
    from numba.core.registry import cpu_target

    from spectrabc_worker.compiled.locking_cache import _Cache

    cache, announced = _Cache(block, lambda: announced.append(True)), []
    cache._lock = tmp_path / "lock"
    monkeypatch.setattr(caching, "os", SimpleNamespace(name="nt"))
    cache._load = cache._load_overload = Mock(side_effect=PermissionError(errno.EACCES, "locked"))
    with cache.held:
        assert cache.load_overload((), cpu_target.target_context) is None
        with pytest.raises(Timeout):
            FileLock(cache._lock).acquire(timeout=0)
    assert announced


def test_inspecting_a_file_imports_neither_scipy_nor_the_store(network_file):
    found = imported_by("inspect", network_file)
    assert "numpy" in found
    assert not found & {"networkx", "numba", "scipy", "spectrabc_scheduler", "sqlalchemy"}


def test_a_command_says_once_that_it_compiles_though_several_processes_do(
    monkeypatch, caplog, capsys
):
    def compile_twice(model):
        for message in ("Compiling", "No folder", "Compiling"):
            logging.getLogger(caching.__name__).warning("%s", message)
        raise spectrabc.InputError("Enough.")

    monkeypatch.setattr("spectrabc_shared.problem.models.ModelSpec.describe", compile_twice)
    for _ in range(2):
        command(capsys, "models")
    assert caplog.messages == ["Compiling", "No folder"] * 2
