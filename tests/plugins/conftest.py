import pytest

from spectrabc_shared import models


@pytest.fixture(autouse=True)
def _fresh_catalogue(monkeypatch):
    """What a test registers or installs is gone after it."""
    monkeypatch.setattr(models, "_registered", {})
    caches = (models._entry_points, models._installed, models._all_installed)
    for each in caches:
        each.cache_clear()
    yield
    for each in caches:
        each.cache_clear()
