"""Figures, each defined once as a Vega-Lite spec, for the dashboard, the report and notebooks."""

from spectrabc.figures.figure import Figure
from spectrabc.figures.saving import save_figure

__all__ = ["Figure", "save_figure"]
