"""Vega, Vega-Lite and Vega-Embed as one script, which vl-convert builds with no network."""

import secrets
from contextlib import suppress
from functools import cache

import vl_convert

from spectrabc_shared import settings


@cache
def bundle() -> str:
    """Building it takes longer than all the rest of a report, so it is kept on disk."""
    kept = settings.home() / "cache" / f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    with suppress(OSError):
        return kept.read_bytes().decode()
    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with suppress(OSError):  # A container's home may be read-only.
        kept.parent.mkdir(parents=True, exist_ok=True)
        draft = kept.with_suffix(f".{secrets.token_hex(4)}")
        draft.write_bytes(script.encode())
        draft.replace(kept)
    return script
