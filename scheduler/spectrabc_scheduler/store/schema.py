"""The tables. A change here needs a migration in `spectrabc_migrations`.

Documents are JSON held as text, since databases reorder keys and refuse infinities in their own
JSON types. Arrays are in NumPy's binary format. Times are Unix seconds by the database's clock.
"""

import sqlalchemy as sa
from sqlalchemy import Column, ForeignKey, String, Table, Text

REVISION = "0003"

metadata = sa.MetaData()

networks = Table(
    "networks",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("summary", Text, nullable=False),
    Column("names", Text, nullable=False),
    Column("edges", sa.LargeBinary, nullable=False),
    # An upload stays until it is deleted. Any other network is deleted with its last run.
    Column("uploaded", sa.Boolean, nullable=False, server_default=sa.false()),
)

spectra = Table(
    "spectra",
    metadata,
    Column("network_id", ForeignKey("networks.id", ondelete="CASCADE"), primary_key=True),
    Column("distance", String(32), primary_key=True),
    Column("environment", String(64), primary_key=True),
    Column("eigenvalues", sa.LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("kind", String(32), nullable=False),
    Column("parent_id", ForeignKey("jobs.id", ondelete="CASCADE"), index=True),
    Column("network_id", ForeignKey("networks.id"), nullable=False, index=True),
    Column("status", String(16), nullable=False, index=True),
    Column("spec", Text, nullable=False),
    Column("environments", Text, nullable=False),
    Column("stop_reason", String(32)),
    Column("error", Text),
    Column("progress", Text),
    Column("result", Text),
    Column("created", sa.Double, nullable=False, index=True),
    Column("seconds", sa.Double, nullable=False),
    Column("lease_owner", Text),
    Column("lease_expires", sa.Double),
    # Whether any server may drive it. False for a foreground fit, which only its user resumes.
    Column("served", sa.Boolean, nullable=False, server_default=sa.false()),
    Column("devices", Text, nullable=False, server_default="[]"),
    Column("name", Text),
)

# Hashes of a submission's Idempotency-Key and of its request.
submissions = Table(
    "submissions",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("request", String(64), nullable=False),
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, index=True),
)

generations = Table(
    "generations",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", sa.Integer, primary_key=True),
    Column("summary", Text, nullable=False),
    Column("population", sa.LargeBinary, nullable=False),
)

# Scored batches of the current generation. They are deleted when it is complete.
batches = Table(
    "batches",
    metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("start", sa.BigInteger, primary_key=True),
    Column("stop", sa.BigInteger, nullable=False),
    Column("plan", String(64), nullable=False),
    Column("scores", Text, nullable=False),
)

# Results of the tasks that learn a fit's distance, until it is learned, and of a calibration's.
# Those stay with the run, so that a larger budget can use them.
parts = Table(
    "parts",
    metadata,
    Column("run_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("step", String(64), primary_key=True),
    Column("number", sa.Integer, primary_key=True),
    Column("result", Text, nullable=False),
)
