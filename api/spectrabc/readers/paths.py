"""Paths as users type them."""

import glob
import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With ~ expanded. Pathlib's own method raises for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def matching(source: object) -> list[object]:
    """The files that a pattern such as *.tsv names, in order. Anything else stands for itself.
    So does a pattern that is a file's own name, or that matches none. Only * and ? are
    wildcards: brackets are common in real names, and would silently match other files."""
    if not isinstance(source, str | os.PathLike):
        return [source]
    path = user_path(os.fsdecode(source))
    if os.path.lexists(path) or "\0" in str(path):
        return [source]
    return [*sorted(glob.glob(str(path).replace("[", "[[]")))] or [source]  # noqa: PTH207
