"""What every interface reports: the run document, its particles, and the workers."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from spectrabc_shared.errors import ConflictError
from spectrabc_shared.problem.distances import ADJACENCY, LEARNED
from spectrabc_shared.problem.network import NetworkSummary
from spectrabc_shared.problem.spec import RunSpec
from spectrabc_shared.results.findings import WithFindings, sentences_field, text_field
from spectrabc_shared.results.learning import Learning
from spectrabc_shared.types import Device, Scheme

Status = Literal["queued", "running", "interrupted", "finished", "cancelled", "failed"]
StopReason = Literal[
    "min_acceptance",
    "target_epsilon",
    "tied_distances",
    "unreachable_epsilon",
    "max_generations",
    "max_simulations",
    "max_time",
    "interrupted",
    "cancelled",
    "error",
]
SETTLED = ("min_acceptance", "target_epsilon", "tied_distances", "unreachable_epsilon")
"""The reasons that come from the sampler's own rules. The others cut a run short."""
Outcome = Literal["settled", "unsettled", "no_posterior"]
FEWEST_FOR_INTERVAL = 10
"""Effective particles. The whole range of fewer holds, on average, under 80% of a posterior."""


class Document(BaseModel, frozen=True):
    pass


class ParameterSummary(Document, frozen=True):
    """A weighted posterior within one model, with its central 95% interval."""

    mean: float
    sd: float
    lower: float
    upper: float
    standard_error: float = Field(description="The Monte Carlo error of the mean.")
    presses_limit: bool = Field(description="Whether the prior's upper limit truncates it.")
    uninformed: bool = Field(default=False, description="Whether it is still much as its prior.")


class Estimate(Document, frozen=True):
    """A weighted posterior mean, with the median and the central 95% interval."""

    mean: float
    median: float
    lower: float
    upper: float
    standard_error: float = Field(description="The Monte Carlo error of the mean.")
    ess: float | None = Field(
        default=None,
        description="The effective particles behind it. Under 10, `lower` and `upper` are no "
        "interval. Null for a value that is known exactly.",
    )

    @property
    def has_interval(self) -> bool:
        return self.ess is None or self.ess >= FEWEST_FOR_INTERVAL


class ModelSummary(Document, frozen=True):
    probability: float
    standard_error: float = Field(description="The Monte Carlo error of the probability.")
    lower: float = Field(default=0.0, description="Of the probability's 95% Monte Carlo interval.")
    upper: float = 1.0
    particles: int
    ess: float
    parameters: dict[str, ParameterSummary] = Field(description="Empty without particles.")


def ranked(models: Mapping[str, ModelSummary]) -> list[str]:
    """The models' names, the most probable first."""
    return sorted(models, key=lambda name: -models[name].probability)


class AssaySummary(Document, frozen=True):
    parameters: dict[str, ParameterSummary] = Field(description="Averaged over the models.")


class BayesFactor(Document, frozen=True):
    """A model's evidence over the leader's: their posterior odds, divided by their prior odds.

    A model with no particles has only the interval, whose `upper` bounds its factor.
    """

    against: str = Field(description="The leader: the most probable model.")
    value: float | None = Field(default=None, description="Under 1, the data favour the leader.")
    standard_error: float | None = Field(default=None, description="Its Monte Carlo error.")
    lower: float | None = Field(default=None, description="Of a 95% Monte Carlo interval.")
    upper: float | None = None


class GenerationSummary(Document, frozen=True):
    epsilon: float
    simulations: int = Field(
        description="Proposals up to the last one accepted, reserves' included."
    )
    acceptance: float = Field(description="Among the proposals other than those for reserves.")
    evidence: float | None = Field(
        default=None,
        description="The chance that a draw from the prior is within epsilon. Null in a "
        "generation of release 0.1, which kept no reserves.",
    )
    weighted_acceptance: float = Field(
        description="The models' own acceptance rates, weighted by their probabilities."
    )
    leader_fading: bool = Field(
        default=False,
        description="The most probable model is clearly less so among the nearer simulations.",
    )
    ess: float
    learner_factor: float = Field(
        default=1.0,
        description="How many times the probabilities' errors exceed those of sampling alone, "
        "because another seed would learn another distance.",
    )
    models: dict[str, ModelSummary]
    assay: AssaySummary | None = None
    learning: Learning | None = Field(
        default=None, description="Only in the generation that went over to a learned distance."
    )


def learning_of(generations: Sequence[GenerationSummary]) -> Learning | None:
    return next((each.learning for each in generations if each.learning), None)


def starting_epsilon(generations: Sequence[GenerationSummary]) -> float:
    """The last of these generations' tolerance on the distance that the run started with."""
    learning = learning_of(generations)
    return learning.spectral_epsilon if learning else generations[-1].epsilon


class Audit(Document, frozen=True):
    """The estimated distances of some final particles, against their exact ones."""

    particles: int
    bias: float = Field(description="The mean error, as a share of epsilon.")
    sd: float = Field(description="The errors' SD, as a share of epsilon.")
    largest_error: float = Field(description="As a share of epsilon.")
    beyond_epsilon: int = Field(description="How many the exact distance would have rejected.")
    reference: Literal["exact", "fine"] = Field(
        default="exact",
        description="`fine`: too large for dense solves, so a far finer estimate stood in.",
    )


class ScreenEstimate(Document, frozen=True):
    """One of several screens that were fitted together."""

    name: str
    interactions: int
    sensitivity: Estimate = Field(description="The share of the tested interactions that it found.")
    parameters: dict[str, ParameterSummary] = Field(description="The rest of its assay.")
    seen_share: Estimate = Field(description="The share of the whole interactome that it found.")
    new_interactions: Estimate = Field(
        description="The true ones, seen by no screen so far, that one more would add: a screen of "
        "this size and assay, with its proteins and baits chosen afresh."
    )


class RunCheck(Document, WithFindings, frozen=True):
    """The main points of the prediction with which a fit ends."""

    model: str = Field(description="The leader, whose fit was checked.")
    fits: bool | None = Field(description="None if the checks cannot decide.")
    verdict = text_field("verdict", "In plain words, naming the checks that fail.")
    edges: Estimate = Field(description="The whole network's interactions, over all models.")
    seen_share: Estimate | None = Field(default=None, description="The share of them in the data.")
    false_reports: Estimate | None = Field(default=None, description="Null under a perfect assay.")
    screens: list[ScreenEstimate] = Field(default=[], description="Empty for a single file.")
    notes = sentences_field("notes", "Cautions about that number.")


class Progress(Document, WithFindings, frozen=True):
    """Where a job stands inside its present stage."""

    stage: str = Field(description="Such as spectrum, generation, audit or prediction.")
    done: int = Field(description="Particles accepted, or tasks finished.")
    total: int
    generation: int | None = None
    epsilon: float | None = None
    learned: bool = Field(default=False, description="Whether epsilon is a learned distance.")
    simulations: int | None = None
    waiting = text_field("waiting", "Why no work is being done, if none is.", str | None)


class Provenance(Document, frozen=True):
    network: NetworkSummary
    settings: RunSpec
    environments: list[dict[str, str]] = Field(
        description="Versions and hardware: an entry for each kind that drove or served the run."
    )
    devices: list[str] = Field(default=[], description="What scored the run's batches.")


class Run(Document, WithFindings, frozen=True):
    id: str
    name: str | None = Field(default=None, description="Null unless it was given one.")
    status: Status
    outcome: Outcome | None = Field(default=None, description="Null while it is under way.")
    winner: str | None = Field(
        default=None,
        description="The model that a settled run finds more probable than all its rivals "
        "together, beyond Monte Carlo error. Null if there is none, or no rival.",
    )
    stop_reason: StopReason | None
    error: str | None
    created: datetime
    seconds: float = Field(description="Time spent running.")
    observation: Scheme
    observed_spectrum: Literal["exact", "estimated"] = Field(
        description="`estimated`, very finely, where the network is too large for a dense solve."
    )
    epsilon: float | None = Field(description="That of the last whole generation.")
    simulations: int
    ess: float | None
    generations: list[GenerationSummary]
    models: dict[str, ModelSummary]
    assay: AssaySummary | None = Field(default=None, description="Null under a perfect assay.")
    learning: Learning | None = Field(default=None, description="Null until a distance is learned.")
    bayes_factors: dict[str, BayesFactor] = Field(description="Each model against the leader.")
    audit: Audit | None
    warnings = sentences_field("warnings", "What to know before trusting the numbers.")
    notes = sentences_field("notes", "What the data left open.")
    check: RunCheck | None = Field(default=None, description="Null until the fit has made it.")
    progress: Progress | None
    provenance: Provenance

    @property
    def title(self) -> str:
        return self.name or self.provenance.network.name or f"Run {self.id}"

    @property
    def learns(self) -> bool:
        """Whether it was asked to learn its distance, and so has epsilons of two kinds."""
        return self.provenance.settings.distance == LEARNED.name

    @property
    def outside(self) -> bool:
        """Whether the data are unlike all the simulations from which it learned."""
        return self.learning is not None and not self.learning.among_simulations

    def fits(self, check: RunCheck | None) -> bool | None:
        """Whether the leader fits, by that check and by what the run knows. None if undecided."""
        if check is None or (self.outside if check.fits else self.outcome == "unsettled"):
            return None
        return check.fits

    def distance_in(self, generation: int) -> str:
        """The distance that a generation's epsilon measures. Generations count from 1."""
        learned = self.learning is not None and generation >= self.learning.generation
        return ADJACENCY.name if self.learns and not learned else self.provenance.settings.distance


def require_posterior(run: Run) -> GenerationSummary:
    """The run's last whole generation. Raises `ConflictError` if it has none."""
    if not run.generations:
        raise ConflictError(f"Run {run.id} has no whole generation, and so no posterior.")
    return run.generations[-1]


class Particle(Document, frozen=True):
    model: str
    weight: float = Field(description="The weights of a generation add up to 1.")
    parameters: dict[str, float] = Field(description="Those that it was simulated with.")
    adjusted: dict[str, float] | None = Field(
        default=None,
        description="Its parameters after the regression adjustment, which the run's means and "
        "intervals describe. Null under a spectral distance.",
    )
    distance: float = Field(description="The smallest among its repeats.")
    seed: int
    repeat: int = Field(default=0, description="Its first accepted one, grown from seed + repeat.")

    @property
    def posterior(self) -> dict[str, float]:
        """Its values as a draw from the posterior."""
        return self.adjusted or self.parameters


class Worker(Document, frozen=True):
    """A worker process that serves a broker, or a server's own pool."""

    id: str
    host: str
    device: Device = Field(description="`auto` is a local pool, which opens what a run asks for.")
    device_name: str
    concurrency: int
    busy: int = Field(description="Tasks in hand.")
    simulations: int = Field(description="Proposals scored since it started.")
    simulations_per_second: float = Field(description="Over the last ten seconds.")
    environment: dict[str, str]
    models: dict[str, int] = Field(
        default={}, description="The growth models that it has, with their versions."
    )
    refused: str | None = Field(default=None, description="Why it is given no work.")

    def takes(self, device: Device) -> bool:
        return self.refused is None and (self.device == device or "auto" in (self.device, device))
