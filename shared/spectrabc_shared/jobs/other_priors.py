"""What a prediction says of priors other than the run's."""

from pydantic import Field

from spectrabc_shared.results.run import Document, Estimate, ModelSummary

FEWEST_TO_REWEIGHT = 50
"""Effective particles. With fewer, a probability's sampling error can pass 0.07."""


class OtherPrior(Document, frozen=True):
    """The run's particles, reweighted to another prior."""

    name: str
    description: str
    priors: dict[str, str] = Field(description="What changes, as a fit's `priors` would say it.")
    model_priors: dict[str, float]
    ess: float = Field(description="The effective particles after reweighting.")
    models: dict[str, ModelSummary] = Field(
        description="Without parameters. Empty if the ESS is under 50: only a new fit can tell."
    )
    edges: Estimate | None = Field(description="The whole network's. Null likewise.")
