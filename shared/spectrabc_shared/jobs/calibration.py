"""A calibration infers networks of known origin again: its request, plan, tasks and answer."""

from typing import Literal

import numpy as np
from pydantic import Field, FiniteFloat

from spectrabc_shared.jobs.growths import Growths
from spectrabc_shared.options import Options
from spectrabc_shared.problem.spec import Epsilon, Seconds, Seed
from spectrabc_shared.results.findings import WithFindings, sentences_field
from spectrabc_shared.results.run import Document
from spectrabc_shared.types import Scoring
from spectrabc_shared.wire import Array, Message

WHOLE_EDGES, ALL_MODELS = "whole_edges", "all models"


class CalibrationRequest(Options, frozen=True):
    data_sets: int = Field(
        240, ge=1, le=1200, description="Networks of known origin, shared evenly among the models."
    )
    particles: int = Field(200, ge=20, le=1000, description="Particles for each posterior.")
    edge_factor: FiniteFloat = Field(
        1.25, ge=1, le=1e6, description="A data set's edges are within this factor of the run's."
    )
    epsilon: Epsilon | None = Field(
        None, description="Every data set's tolerance. By default they stop as the run did."
    )
    max_simulations: int = Field(
        50_000, ge=1000, le=10**9, description="Simulations that the data sets share."
    )
    max_time: Seconds | None = Field(None, description="Stop after this many seconds.")
    scoring: Scoring | None = Field(None, description="By default, the run's.")
    seed: Seed | None = Field(None, description="Draws the data sets. By default, the run's.")


class Cost(Document, frozen=True):
    simulations: int = Field(description="The most that the data sets will share.")
    cpu_seconds: float = Field(description="A rough estimate for one core, from counts alone.")


class CalibrationPlan(Document, frozen=True):
    """With the run's own settings, everything that determines a calibration's numbers."""

    run_id: str
    generation: int
    data_sets: int
    particles: int
    edges: tuple[int, int] = Field(description="The fewest and the most that a data set may have.")
    max_simulations: int
    max_time: float | None
    scoring: Scoring
    seed: int
    floor: float = Field(description="No data set's tolerance goes below this.")
    min_acceptance: float | None = Field(
        description="The rule that stops each data set; null if they all go to `floor`."
    )
    batch: int = Field(description="Simulations in a task.")
    cost: Cost


class Count(Message, frozen=True):
    """Count each sample's edges and its whole network's. Both are -1 if there is no sample, as
    there may not be where it would have over `most_edges`."""

    kind: Literal["count"] = "count"
    most_edges: int


class Describe(Message, frozen=True):
    """Summarise samples that have at most `most_edges`. Each summary is named by its row."""

    kind: Literal["describe"] = "describe"
    most_edges: int
    exact: bool


class Match(Message, frozen=True):
    """Compare each sample with every data set."""

    kind: Literal["match"] = "match"
    edges: Array
    """Of each data set."""
    limits: Array
    """By model and data set, how near a sample must come to be reported."""
    precision: float
    """The tolerance for which estimated summaries must be precise enough."""
    scoring: Scoring


CalibrationWork = Count | Describe | Match


class CalibrationTask(Growths, frozen=True):
    kind: Literal["calibration"] = "calibration"
    work: CalibrationWork = Field(discriminator="kind")
    observed: Array = Field(default_factory=lambda: np.empty((0, 0)))
    """To match: a bundle of the data sets' summaries, named by position, and any learner."""


class PerSample(Message, frozen=True):
    """A row of counts for each row of the task."""

    kind: Literal["per_sample"] = "per_sample"
    values: Array


class Matches(Message, frozen=True):
    """The pairs of a task's row and a data set that it came near."""

    kind: Literal["matches"] = "matches"
    row: Array
    data_set: Array
    distance: Array
    whole_edges: Array
    """One entry for each distinct row."""
    covariates: Array
    """Of the regression adjustment: for each data set, and then for each distinct row."""


CalibrationResult = PerSample | Matches


class Share(Document, frozen=True):
    """A count of data sets, with its share and that share's exact 95% confidence interval."""

    count: int
    total: int
    share: float
    lower: float
    upper: float


class ConfusionRow(Document, frozen=True):
    """What was inferred for the data sets that one model made."""

    data_sets: int
    chosen: dict[str, int] = Field(description="How often each model was the most probable.")
    probabilities: dict[str, float] = Field(description="Each model's mean probability.")
    correct: Share


class ParameterCalibration(Document, frozen=True):
    """One quantity's posteriors over the data sets, each given its true model."""

    bias: float = Field(description="The mean of posterior mean less truth.")
    bias_error: float | None = Field(description="Its standard error; null for one data set.")
    rmse: float = Field(description="The root mean square of posterior mean less truth.")
    coverage: Share = Field(description="How often the 95% interval held the truth.")
    width: float = Field(description="The 95% interval's median width.")
    prior_width: float = Field(description="The width of the prior's own 95% interval.")
    ranks: list[int] = Field(description="The truths' ranks, counted in equal bins from 0 to 1.")
    rank_band: tuple[int, int] = Field(
        description="Where one bin's count lies 99% of the time, if the ranks are uniform."
    )
    flags: list[Literal["overconfident", "cautious", "biased", "uninformed"]] = Field(
        description="Departures that sampling error does not explain; empty if there are none."
    )


class RecoveredParameter(Document, frozen=True):
    truth: float
    mean: float
    lower: float
    upper: float
    rank: float = Field(description="The posterior's mass below the truth.")


class DataSet(Document, frozen=True):
    """One network of known origin, and what was inferred from it."""

    model: str
    seed: int
    edges: int
    epsilon: float = Field(description="The tolerance of the model probabilities.")
    ess: float
    settled: bool = Field(description="Whether that is the tolerance at which a fit would stop.")
    probabilities: dict[str, float]
    parameter_epsilon: float = Field(description="The tolerance of the parameters' posterior.")
    parameter_ess: float
    parameters: dict[str, RecoveredParameter] = Field(
        description="The true model's free parameters."
    )
    pooled: dict[str, RecoveredParameter] = Field(
        {}, description="The assay's free parameters and `whole_edges`, given the true model."
    )


class ToleranceReached(Document, frozen=True):
    """How near the shared simulations came to a fit of each data set. Medians over data sets."""

    epsilon: float
    parameter_epsilon: float
    ess: float
    settled: int = Field(description="Data sets that reached the tolerance at which a fit stops.")
    target: float | None = Field(
        description="That tolerance; null where the acceptance rule sets it."
    )
    acceptance: float = Field(description="Roughly what a fit would accept at `epsilon`.")


class Calibration(Document, WithFindings, frozen=True):
    run_id: str
    models: list[str] = Field(description="The run's models, in its order.")
    nodes: int = Field(description="Of every data set.")
    edges: tuple[int, int] = Field(description="The fewest and the most that a data set may have.")
    simulations: int = Field(description="Shared among the data sets.")
    seed: int
    stop_reason: Literal["settled", "max_simulations", "max_time"]
    tolerance: ToleranceReached
    confusion: dict[str, ConfusionRow] = Field(
        description="By true model. One that made no network like the run's has no row."
    )
    parameters: dict[str, dict[str, ParameterCalibration]] = Field(
        description="By model, then by free parameter."
    )
    pooled: dict[str, ParameterCalibration] = Field(
        {},
        description="Over all the data sets: the assay's free parameters, and `whole_edges`, the "
        "whole network's interactions. The `prior_width` of that is the spread of its truths.",
    )
    reading = sentences_field("reading", "What the figures mean, in sentences.")
    warnings = sentences_field("warnings", "What limits the calibration itself.")
    data_sets: list[DataSet]

    def checks(self) -> dict[str, dict[str, ParameterCalibration]]:
        """`parameters` and then `pooled`, as `ALL_MODELS`, less the groups that are empty."""
        groups = {**self.parameters, ALL_MODELS: self.pooled}
        return {name: own for name, own in groups.items() if own}
