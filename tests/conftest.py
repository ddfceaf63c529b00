import os
from pathlib import Path

import pytest
from hypothesis import settings

# Set before NumPy loads: BLAS threads spin, and slow small solves a hundredfold on a busy machine.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Tests run side by side, and each worker takes seconds to start. A test that needs several asks.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs."""
    for name in [name for name in os.environ if name.startswith("SPECTRABC_")]:
        if not name.startswith("SPECTRABC_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("SPECTRABC_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data_dir():
    folder = Path(os.environ.get("SPECTRABC_TEST_DATA") or "unset")
    if not (folder / "expected.json").exists():
        pytest.skip("SPECTRABC_TEST_DATA does not name a folder of real networks")
    return folder


@pytest.fixture
def database(home):
    from spectrabc_scheduler.store.database import Database

    with Database.in_folder(home) as opened:
        yield opened


@pytest.fixture
def without_pool():
    from tests.api import in_process

    with in_process.instead_of_pool():
        yield


@pytest.fixture(scope="session")
def fitted_once(tmp_path_factory):
    """Fit once for all of pytest's processes. Each caller gets a copy of the home, and the run."""
    from filelock import FileLock

    from spectrabc import Result
    from spectrabc_scheduler.jobs.fit import runs
    from spectrabc_scheduler.store.database import Database
    from tests.api import in_process

    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def home_with(name, source, **options):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                with Database.in_folder(first := tmp_path_factory.mktemp(name)) as database:
                    in_process.fit(database, source, **options)
                first.rename(root / name)
        copy = (root / name).copy(tmp_path_factory.mktemp(name) / "home")
        with Database.in_folder(copy) as database:
            (entry,) = runs.entries(database)
            return copy, Result.of(runs.get(database, entry.id))

    return home_with


@pytest.fixture
def nothing_overdue(monkeypatch):
    """For a test that counts work: if the machine stalled, a task would be sent twice."""
    target = "spectrabc_scheduler.engine.outstanding.Outstanding.overdue"
    monkeypatch.setattr(target, lambda _: None)


@pytest.fixture(scope="session")
def network_file(tmp_path_factory):
    """A few hundred proteins from a genome of 500, large enough for the estimator to run."""
    import numpy as np

    import spectrabc

    edges = spectrabc.simulate("DACL", 500, {"delta": 0.5, "alpha": 0.1, "m": 2}, seed=1)
    path = tmp_path_factory.mktemp("networks") / "network.tsv"
    np.savetxt(path, edges[(edges % 4 > 0).all(axis=1)], fmt="P%d", delimiter="\t")
    return path


def pytest_ignore_collect(collection_path, config):
    """`-m gpu` must work where only the numeric packages are installed."""
    other_folder = collection_path.parent.name == "tests" and collection_path.name != "gpu"
    return (config.getoption("markexpr") == "gpu" and other_folder) or None


def pytest_collection_modifyitems(items):
    """Files with slow tests go first, so that the quick ones keep both cores busy to the end."""
    slow = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow)
