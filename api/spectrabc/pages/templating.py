"""The templates. All that they are given is escaped, since names are users' text."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from spectrabc import tables
from spectrabc.figures.checks import check_label

ASSETS = Path(__file__).with_name("assets")


def significant(value: float, digits: int = 3) -> str:
    """As the `g` format, but a large number is written out."""
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    f=format,
    sig=significant,
    probability=tables.probability,
    bayes_factor=tables.bayes_factor,
    decimals=tables.decimals,
    duration=tables.duration,
    check_label=check_label,
)


def render(template: str, **context: Any) -> str:
    return _TEMPLATES.get_template(template).render(context)
