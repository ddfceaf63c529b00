"""Stored networks, and their summaries under each distance, which are mostly spectra."""

import hashlib
import json
from collections.abc import Sequence

from sqlalchemy import Connection, delete, exists, func, select

from spectrabc_scheduler.store.database import upsert
from spectrabc_scheduler.store.schema import jobs, networks, spectra
from spectrabc_shared.environment import environment
from spectrabc_shared.errors import ConflictError, NotFoundError
from spectrabc_shared.problem.network import Network, NetworkSummary, Reading
from spectrabc_shared.problem.pooling import pool_screens
from spectrabc_shared.types import Edges, Floats, Pooled
from spectrabc_shared.wire import pack, unpack


def add(connection: Connection, network: Network, uploaded: bool = False) -> NetworkSummary:
    found = network.summary()
    row = upsert(connection, networks).values(
        id=found.id,
        summary=found.model_dump_json(),
        names=json.dumps(network.names),
        edges=pack(network.reports),
        uploaded=uploaded,
    )
    either = {"uploaded": networks.c.uploaded | row.excluded.uploaded}
    connection.execute(row.on_conflict_do_update(index_elements=["id"], set_=either))
    return found


def summary(connection: Connection, network_id: str, lock: bool = False) -> NetworkSummary:
    """With `lock`, nobody else can delete the network or give it a run meanwhile."""
    query = select(networks.c.summary).where(networks.c.id == network_id)
    # Postgres refuses a NUL even in a comparison.
    text = network_id.isalnum() and connection.scalar(query.with_for_update() if lock else query)
    if not text:
        raise NotFoundError(f"There is no network {network_id!r}.")
    return NetworkSummary.model_validate_json(text)


def uploads(connection: Connection, limit: int, offset: int) -> list[NetworkSummary]:
    query = select(networks.c.summary).where(networks.c.uploaded).order_by(networks.c.id)
    stored = connection.scalars(query.limit(limit).offset(offset))
    return [NetworkSummary.model_validate_json(text) for text in stored]


def count_uploads(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(networks.c.uploaded)).scalar_one()


def pooled(connection: Connection, network_ids: Sequence[str], uploaded: bool) -> NetworkSummary:
    """Keep these networks as the screens of one. It is a copy, so they can then be deleted."""
    if len(network_ids) == 1:
        return summary(connection, network_ids[0])
    screens = []
    for network_id in network_ids:
        found = summary(connection, network_id)
        names = connection.execute(select(networks.c.names).filter_by(id=network_id)).scalar_one()
        parts = tuple(json.loads(names)), edges(connection, network_id), found.components
        screens.append(Network(*parts, Reading(**dict(found)), found.baits, screens=found.screens))
    return add(connection, pool_screens(screens), uploaded)


def edges(connection: Connection, network_id: str) -> Edges | Pooled:
    query = select(networks.c.edges).where(networks.c.id == network_id)
    return unpack(connection.execute(query).scalar_one())


def remove(connection: Connection, network_id: str) -> None:
    if _in_use(connection, network_id):
        raise ConflictError(f"Network {network_id} has runs. Delete them first.")
    connection.execute(delete(jobs).filter_by(network_id=network_id))  # Its spectral plots.
    connection.execute(delete(networks).filter_by(id=network_id))


def remove_if_unused(connection: Connection, network_id: str) -> None:
    """Delete a network that has no runs, unless it was uploaded: uploads are kept for reuse."""
    uploaded = connection.scalar(select(networks.c.uploaded).filter_by(id=network_id))
    if not uploaded and not _in_use(connection, network_id):
        remove(connection, network_id)


def spectrum(connection: Connection, network_id: str, distance: str) -> Floats | None:
    data = connection.scalar(select(spectra.c.eigenvalues).filter_by(**_key(network_id, distance)))
    return None if data is None else unpack(data)


def add_spectrum(connection: Connection, network_id: str, distance: str, values: Floats) -> Floats:
    """Return the stored spectrum: the first to be stored is kept, so that a run never sees two."""
    row = {**_key(network_id, distance), "eigenvalues": pack(values)}
    connection.execute(upsert(connection, spectra).on_conflict_do_nothing(), row)
    stored = spectrum(connection, network_id, distance)
    assert stored is not None
    return stored


def _in_use(connection: Connection, network_id: str) -> bool:
    summary(connection, network_id, lock=True)
    fitted = exists().where(jobs.c.network_id == network_id, jobs.c.kind == "fit")
    return bool(connection.scalar(select(fitted)))


def _key(network_id: str, distance: str) -> dict[str, str]:
    """The key includes software versions and processor, because they change the rounding."""
    digest = hashlib.sha256(json.dumps(environment(), sort_keys=True).encode()).hexdigest()
    return {"network_id": network_id, "distance": distance, "environment": digest}
