"""The normalised Laplacian spectrum (Banerjee and Jost 2007): the request, tasks and answer."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

from spectrabc_shared.options import Options
from spectrabc_shared.problem.spec import COMMAS, ONE_MODEL, ModelName, Problem, Seed
from spectrabc_shared.results.findings import WithFindings, sentences_field
from spectrabc_shared.results.run import Document
from spectrabc_shared.wire import Array, BaseTask, Message, ModelRef

MAX_OVERLAYS = 12  # Of networks, and again of models.
MAX_REALISATIONS = 1_000
MAX_OVERLAY_EDGES = 1_000_000
MAX_REALISED_EDGES = 20_000_000  # Over one model's realisations.
MAX_EXACT_NODES = 20_000  # The dense matrix then takes 1.6 GB.
SWEEPS = 40  # Swaps tried for each edge, in rewiring a network.

REWIRED = "rewired"
NullModel = Literal["erdos-renyi", "watts-strogatz", "barabasi-albert", "ring-lattice"]
NULL_LABELS = {
    "erdos-renyi": "Erdős-Rényi",
    "watts-strogatz": "Watts-Strogatz",
    "barabasi-albert": "Barabási-Albert",
    "ring-lattice": "Ring lattice",
    REWIRED: "Rewired",
}
Eigenvalues = Literal["auto", "exact", "estimated"]
Statistic = Literal["edges_per_node", "max_degree", "m1", "transitivity"]
Tested = Literal["m1", "transitivity", "spectrum"]

_Label = Annotated[str, Field(min_length=1, max_length=200)]
_FEW = Field(max_length=MAX_OVERLAYS)


class _Common(Options, frozen=True):
    """The options that a request and its settings hold in the same form."""

    networks: Annotated[list[str], _FEW] = Field(
        [], description="The ids of other networks to overlay."
    )
    width: float = Field(0.08, ge=0.002, le=1, description="The Lorentzian's half width.")
    realisations: int = Field(20, ge=1, le=MAX_REALISATIONS, description="Of each model.")
    eigenvalues: Eigenvalues = Field(
        "auto", description="`auto` estimates them only where a dense solve is slow."
    )
    seed: Seed = Field(0, description="Of the realisations.")


class SpectraRequest(_Common, frozen=True):
    internal = ("networks",)

    labels: list[_Label] = Field(
        [], max_length=MAX_OVERLAYS + 1, description="The networks' names in the plot, in order."
    )
    models: Annotated[list[ModelName], _FEW, COMMAS, ONE_MODEL] = Field(
        [],
        description="Growth models, `rewired` (a null that keeps every degree), or the null models "
        "ER, WS, BA and ring (null for those four).",
    )
    run: _Label | None = Field(
        None, description="A run whose posterior samples to overlay, cut as its data were."
    )
    parameters: dict[str, FiniteFloat] = Field(
        {}, description='Values to hold fixed, by name ("m") or by model and name ("DACL.m").'
    )
    match_density: bool = Field(
        True, description="Whether a growth model's other parameters move to match the density."
    )


class Overlay(BaseModel, frozen=True):
    """A model to overlay. A null model has no `version`."""

    name: str
    version: int | None
    parameters: dict[str, float]
    adjustable: list[str]


class PosteriorOverlay(BaseModel, frozen=True):
    """Draws from a run's posterior, one for each realisation."""

    run_id: str
    same_network: bool
    problem: Problem
    epsilon: float
    model: list[int]
    theta: list[list[float]]

    @property
    def label(self) -> str:
        return f"Fit {self.run_id}"


class SpectraSettings(_Common, frozen=True):
    labels: list[str]
    models: list[Overlay]
    posterior: PosteriorOverlay | None = None


class Measuring(Message, frozen=True):
    width: float
    eigenvalues: Eigenvalues


class MeasureGiant(Measuring, frozen=True):
    """Measure a network's giant component."""

    kind: Literal["measure"] = "measure"
    edges: Array
    n_nodes: int


class MatchDensity(Message, frozen=True):
    """Find where a growth model's giant component has `n_nodes` and `n_edges` on average.

    Each parameter may move between its `lower` and `upper`.
    """

    kind: Literal["match"] = "match"
    theta: list[float]
    lower: list[float]
    upper: list[float]
    n_nodes: int
    n_edges: int
    seeds: list[int]


class RealiseGrowth(Measuring, frozen=True):
    """Measure the giant component that each seed gives when it grows to `size` nodes."""

    kind: Literal["growth"] = "growth"
    theta: list[float]
    size: int
    seeds: list[int]


class RealiseNull(Measuring, frozen=True):
    """Measure a null model's giant component, for each seed."""

    kind: Literal["null"] = "null"
    null: NullModel
    theta: list[float]
    n_nodes: int
    n_edges: int
    seeds: list[int]


class Rewire(Measuring, frozen=True):
    """Measure a rewiring of this network's giant component, for each seed."""

    kind: Literal["rewire"] = "rewire"
    edges: Array
    n_nodes: int
    seeds: list[int]


class RealisePosterior(Measuring, frozen=True):
    """Measure a fresh sample's giant component for each draw. One with no sample is left out."""

    kind: Literal["posterior"] = "posterior"
    draws: PosteriorOverlay
    seeds: list[int]


Work = MeasureGiant | MatchDensity | RealiseGrowth | RealiseNull | Rewire | RealisePosterior


class SpectraTask(BaseTask, frozen=True):
    """`models` holds the growth models that the work is about."""

    kind: Literal["spectra"] = "spectra"
    work: Work = Field(discriminator="kind")
    models: list[ModelRef] = Field(default=[])


class Matched(Message, frozen=True):
    kind: Literal["spectra.matched"] = "spectra.matched"
    theta: list[float]
    size: int


class Chain(Message, frozen=True):
    """One rewiring: its swaps, and the original edges that were present halfway and at the end."""

    swaps: int
    halfway: int
    kept: int


class Giant(Message, frozen=True):
    """What is measured on one giant component. A model's eigenvalues are left out."""

    nodes: int
    edges: int
    max_degree: int
    m1: int | None
    transitivity: float
    exact: bool
    curve: Array
    eigenvalues: Array | None
    chain: Chain | None = None


class Giants(Message, frozen=True):
    kind: Literal["spectra.giants"] = "spectra.giants"
    items: list[Giant]


SpectraResult = Matched | Giants


class PaperRange(Document, frozen=True):
    """What Banerjee and Jost give for a protein network of this size. It is a guide only."""

    lower: float
    upper: float
    position: Literal["below", "within", "above"] | None


class NetworkSpectrum(Document, frozen=True):
    """A network's giant component."""

    name: str
    nodes: int
    edges: int
    edges_per_node: float
    max_degree: int
    m1: int | None = Field(description="How often 1 is an eigenvalue. Null if too slow to count.")
    transitivity: float
    ranges: dict[Statistic, PaperRange]
    total_nodes: int = Field(description="In the whole network.")
    total_edges: int
    exact: bool = Field(description="Whether the eigenvalues were solved for, or else estimated.")
    eigenvalues: list[float] = Field(description="Of the normalised Laplacian, in rising order.")
    curve: list[float] = Field(description="The spectral plot, at each `x`.")
    density: list[float] = Field(description="The curve over pi and the non-zero eigenvalues.")


class Spread(Document, frozen=True):
    """Over a model's realisations."""

    mean: float
    sd: float


class NullTest(Document, frozen=True):
    """Where the first network lies among a null model's realisations."""

    z: float | None = Field(description="In their SDs. Null if they do not vary.")
    p_value: float = Field(description="By rank, so never under 1 / (realisations + 1).")


class Mixing(Document, frozen=True):
    """Whether the rewirings forgot the network that they started from. Each figure is a mean."""

    tries_per_edge: int
    swaps_per_edge: float
    kept_halfway: float = Field(description="The share of the network's edges present halfway.")
    kept: float = Field(description="That share at the end. Chance alone keeps some.")
    mixed: bool = Field(description="Whether swaps were made, and that share had stopped falling.")


class ModelSpectrum(Document, frozen=True):
    """The giant component of a model matched to the first network, or of a run's samples."""

    name: str
    label: str = Field(description="Its name in tables and plots.")
    null: bool
    realisations: int
    parameters: dict[str, float]
    adjusted: list[str] = Field(description="The parameters that moved to match the density.")
    grown_nodes: int | None = Field(description="The size to which a growth model was grown.")
    nodes: Spread
    edges: Spread
    edges_per_node: Spread
    max_degree: Spread
    m1: Spread | None
    transitivity: Spread
    exact: bool
    curve: list[float] = Field(description="The mean spectral plot, at each `x`.")
    density: list[float] = Field(description="The mean density.")
    density_sd: list[float]
    tests: dict[Tested, NullTest] = Field(
        default={}, description="Against a null model with at least 3 realisations."
    )
    mixing: Mixing | None = Field(default=None, description="Only for the rewired null.")
    run_id: str | None = Field(default=None, description="The run, if these are its samples.")


class Spectra(NetworkSpectrum, WithFindings, frozen=True):
    """The first network's spectrum, and what is laid over it."""

    width: float
    x: list[float] = Field(description="From 0 to 2.")
    networks: list[NetworkSpectrum]
    models: list[ModelSpectrum]
    seed: int
    notes = sentences_field("notes", "Cautions, in plain words.")
