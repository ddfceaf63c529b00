"""How many processes a pool has, and that each keeps what it was given at its start."""

import os
import time

import loky
import numpy as np

from spectrabc.engines.pool import plan_pool
from spectrabc_scheduler.engine.executors.local import LocalExecutor
from spectrabc_shared.protocol.tasks import Summary

held = []


def hold(size):
    """Stands for a task whose compiled code or cached arrays stay in memory."""
    held.append(np.ones(size, np.uint8))
    time.sleep(1.1 if size else 0)  # Loky looks at a process's memory once a second.
    return Summary(values=np.array([float(os.getpid())]))


def test_a_process_that_grows_is_not_replaced():
    """A replacement would lack the models that were registered in Python."""
    found = []
    with LocalExecutor(f"{__name__}:hold", 1) as pool:
        for size in (350_000_000, 0):
            pool.submit(str(size), size)
            ((_, result),) = pool.poll(60)
            found.append(result.values[0])
    assert found[0] == found[1]


def test_a_pool_has_a_process_for_each_core_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 5)
    assert [plan_pool("cpu", workers).processes for workers in (None, 3, 8)] == [5, 3, 8]
