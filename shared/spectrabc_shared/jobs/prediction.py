"""Model averaging and the checks of fit: the request, its tasks, and the answer."""

from typing import Annotated, Literal

from pydantic import Field

from spectrabc_shared.jobs.growths import Growths
from spectrabc_shared.jobs.other_priors import OtherPrior
from spectrabc_shared.options import Options
from spectrabc_shared.problem.spec import Problem, Seed
from spectrabc_shared.results.findings import WithFindings, sentences_field, text_field
from spectrabc_shared.results.run import Document, Estimate, ScreenEstimate
from spectrabc_shared.wire import Array, BaseTask, Message, ModelRef

FALSE_ALARM = 0.05
"""The chance, over all the checks together, of failing a model that made the data."""

FEWEST_SIMULATIONS = 19  # With fewer, the data cannot rank among the most extreme 5%.
FEWEST_TO_PASS = 99  # With fewer, a clear misfit often ties with the simulations' own extremes.
MAX_SIMULATIONS = 9_999
SPECTRA = ("adjacency", "laplacian")
"""The checks compare these spectra, whatever the run's own distance."""


class PredictionRequest(Options, frozen=True):
    simulations: int = Field(
        199,
        ge=FEWEST_SIMULATIONS,
        le=MAX_SIMULATIONS,
        description="Fresh samples for the checks of fit.",
    )
    seed: Seed | None = Field(None, description="For those samples. By default, the run's.")
    model: str | None = Field(None, description="The model to check. By default, the leader.")


class _FromPosterior(Growths, frozen=True):
    epsilon: float
    """The run's last tolerance on the distance that it started with."""


class Regrow(_FromPosterior, frozen=True):
    """Grow accepted simulations again, and count what the whole networks hold."""

    kind: Literal["regrow"] = "regrow"
    bins: Array
    """The lowest degree of each bin, and then one past the highest of the last."""


class Simulate(_FromPosterior, frozen=True):
    """Draw a fresh sample for each row, and measure it. Try t uses `seed + t`."""

    kind: Literal["simulate"] = "simulate"
    observed: Array
    """The data's summary under the run's distance."""
    paired: Array
    """Whether a row also needs its distance to a second sample with the same parameters."""
    groups: Array
    """Spectra return as the means of runs of ranks, which start at these ranks."""
    with_m1: bool = True
    """False where the data's could not be counted, so that a sample's would be wasted."""


class Measure(Message, frozen=True):
    """Count the data as `Regrow` would, and measure them as `Simulate` would."""

    kind: Literal["measure"] = "measure"
    edges: Array
    problem: Problem
    epsilon: float
    bins: Array
    groups: Array


PredictionWork = Regrow | Simulate | Measure


class PredictionTask(BaseTask, frozen=True):
    kind: Literal["prediction"] = "prediction"
    step: Annotated[PredictionWork, Field(discriminator="kind")]

    @property
    def models(self) -> list[ModelRef]:
        """What a worker must have, to be given this task."""
        return [] if isinstance(self.step, Measure) else self.step.models


class PredictionResult(Message, frozen=True):
    kind: Literal["prediction"] = "prediction"
    columns: dict[str, Array]
    """By name, with a row for each network."""


class Band(Document, frozen=True):
    """A curve's mean and its central 95% interval, point by point."""

    mean: list[float]
    lower: list[float]
    upper: list[float]


class DegreeBand(Band, frozen=True):
    """The share of proteins at each degree, among those with a partner.

    High degrees are binned. A bin's value is its share divided by the number of degrees in it,
    so the curve has one scale throughout. Values may be 0.
    """

    degree: list[float] = Field(description="The geometric middle of each bin, to plot against.")
    first: list[int] = Field(description="Each bin's lowest degree.")
    last: list[int] = Field(description="Each bin's highest degree.")


class SampleDegrees(DegreeBand, frozen=True):
    """The degrees of the accepted samples, beside those of the data."""

    observed: list[float]


class FullNetwork(Document, frozen=True):
    """The whole interactome, of which the data are a sample."""

    proteins: int = Field(description="The genome size.")
    edges: Estimate
    max_degree: Estimate
    transitivity: Estimate
    isolated_share: Estimate = Field(description="The share of proteins with no partner.")
    proteins_with_partners: Estimate
    degree_distribution: DegreeBand
    seen_share: Estimate | None = Field(
        default=None, description="The share of its interactions that the data hold."
    )
    false_reports: Estimate | None = Field(
        default=None,
        description="The data's interactions that it lacks. Null under a perfect assay.",
    )


class SizeAtSensitivity(Document, frozen=True):
    """The whole network, among the accepted simulations of one range of sensitivities."""

    sensitivity: Estimate
    probability: float = Field(description="The posterior's share in this range.")
    edges: Estimate


class ModelPrediction(Document, frozen=True):
    """What one model predicts by itself."""

    probability: float
    lower: float | None = Field(default=None, description="Of the probability's 95% interval.")
    upper: float | None = None
    networks: int = Field(description="Its accepted simulations that were regrown.")
    ess: float = Field(description="The effective particles behind `full_network`.")
    full_network: FullNetwork
    degree_distribution: SampleDegrees


class AveragedParameter(Estimate, frozen=True):
    """A parameter, over the models in which it means the same."""

    meaning: str
    models: list[str]
    probability: float = Field(description="That of those models together.")


CheckName = Literal[
    "edges",
    "max_degree",
    "transitivity",
    "m1",
    "giant_component",
    "mean_path",
    "eccentricity",
    "shared_interactions",
    "shared_proteins",
    "pairwise_overlaps",
    "adjacency_spectrum",
    "laplacian_spectrum",
]


class Check(Document, frozen=True):
    """Where one statistic of the data falls among fresh simulations of the model.

    That of a spectrum, or of the pairwise overlaps, is its distance from the mean, so only a high
    one fails.
    """

    label: str = Field(description="The statistic in words, in lower case.")
    observed: float
    median: float
    lower: float
    upper: float
    p_value: float = Field(description="By rank, for this check alone.")
    adjusted_p_value: float = Field(description="Allowing for all the checks.")
    passed: bool | None = Field(
        description="False if the adjusted p-value is 0.05 or less. Otherwise None if the data lie "
        "outside the simulated interval."
    )
    simulated: list[float]


class SpectrumBand(Band, frozen=True):
    """The sorted eigenvalues of the data, beside those of fresh simulations."""

    position: list[float] = Field(description="From 0, the lowest eigenvalue, to 1, the highest.")
    observed: list[float]


class DistanceSample(Document, frozen=True):
    """Distances, with their median and their central 95% interval."""

    median: float
    lower: float
    upper: float
    values: list[float]


class Tolerance(Document, WithFindings, frozen=True):
    """The run's tolerance on its starting distance, beside the distances that chance gives."""

    distance: str
    epsilon: float
    between_simulations: DistanceSample = Field(description="Of pairs with the same parameters.")
    to_observed: DistanceSample = Field(description="From each fresh simulation to the data.")
    ratio: float | None = Field(description="Epsilon over the pairs' median, unless that is 0.")
    reading = text_field("reading", "What the comparison means, in plain words.")


class FitChecks(Document, WithFindings, frozen=True):
    """Whether a model could have made the data."""

    model: str
    fits: bool | None = Field(description="None if the checks cannot decide.")
    verdict = text_field("verdict", "In plain words, naming the checks that fail.")
    p_value: float | None = Field(description="Over all the checks. At 0.05 or less, it fails.")
    failed: list[CheckName]
    simulations: int = Field(description="Fresh simulations tried.")
    usable: int = Field(description="Those that gave a sample, and so are in the checks.")
    no_sample: int = Field(description="Those with too few connected proteins to give the data.")
    runaway: int = Field(description="Those stopped for having far too many interactions.")
    checks: dict[CheckName, Check] = Field(description="Empty with under 19 samples.")
    spectra: dict[str, SpectrumBand] = Field(description="Empty with under 19 samples.")
    tolerance: Tolerance | None


class Prediction(Document, WithFindings, frozen=True):
    """What a run's posterior says about the network, averaged over its models."""

    run_id: str
    generation: int
    epsilon: float
    learned: bool = Field(default=False, description="Whether epsilon is a learned distance.")
    seed: int = Field(description="That of the fresh simulations.")
    networks: int = Field(description="Accepted simulations that were regrown.")
    ess: float
    full_network: FullNetwork
    by_sensitivity: list[SizeAtSensitivity] = Field(
        default=[], description="Lowest first. Empty unless sensitivity was inferred."
    )
    screens: list[ScreenEstimate] = Field(default=[], description="Empty for a single file.")
    degree_distribution: SampleDegrees
    parameters: dict[str, AveragedParameter]
    models: dict[str, ModelPrediction] = Field(
        description="Those with a network that could hold the data, the likeliest first."
    )
    fit_checks: FitChecks
    other_priors: list[OtherPrior] = Field(default=[], description="How much the priors decide.")
    notes = sentences_field("notes", "Cautions, in plain words.")
