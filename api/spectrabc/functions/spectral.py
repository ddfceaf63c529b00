"""The normalised Laplacian spectrum of a network, with others or with models laid over it."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Unpack

from spectrabc.engines import Server, client_of
from spectrabc.engines.inline import run_stages
from spectrabc.keywords import FilePath, SpectrumKeywords, documented, given
from spectrabc.present.text.spectral import spectrum_report
from spectrabc.readers import ReadOptions, read_network, split_reading
from spectrabc.readers.paths import matching
from spectrabc.results import Printed, run_id
from spectrabc_scheduler.jobs.spectrum.planning import resolve
from spectrabc_scheduler.jobs.spectrum.stages import stages
from spectrabc_shared.jobs import spectra
from spectrabc_shared.problem.network import NetworkSummary
lazy from spectrabc.present.figures.figure import Figure
lazy from spectrabc.present.figures.spectrum import spectral_plot
lazy from spectrabc_scheduler.engine.executors.local import usable_cores
lazy from spectrabc_scheduler.jobs.spectrum.posterior import posterior_overlay
lazy from spectrabc_scheduler.store.database import Database
lazy from spectrabc_worker.spectra.backend import CpuBackend
lazy from spectrabc_worker.tasks.spectra import run


class Spectrum(Printed, spectra.Spectra, frozen=True):
    """The spectra's document, which prints as tables, and shows its plot in a notebook."""

    def figure(self) -> Figure:
        return spectral_plot(self)

    def save_figure(self, path: FilePath) -> Path:
        """Write the spectral plot as SVG or PNG, by the file's suffix."""
        return self.figure().save(path)

    __rich__ = spectrum_report

    def __repr__(self) -> str:
        return f"<Spectrum of {self.name}, {self.nodes:,} nodes>"

    def _repr_html_(self) -> str:
        return self.figure()._repr_svg_() + super()._repr_html_()


@documented(spectra.SpectraRequest, ReadOptions)
def spectrum(
    network: object,
    *others: object,
    server: Server = None,
    progress: bool = True,
    **options: Unpack[SpectrumKeywords],
) -> Spectrum:
    """The normalised Laplacian spectrum of a network's giant component, and its statistics.

    Each network is anything that `read_network` takes. The `others` and the `models` are laid over
    the first. Each model is matched to its size and density, and averaged over `realisations`.

    With `server`, a URL or a `Client`, the networks are files, which are uploaded. Otherwise
    nothing is stored. Raises `InputError` for bad input.
    """
    fields, reading = split_reading(given(options))
    run = options.get("run")
    request = spectra.SpectraRequest.parse(fields | ({} if run is None else {"run": run_id(run)}))
    # As in a shell, a pattern's files are laid over each other, and not pooled.
    sources = [each for source in (network, *others) for each in matching(source)]
    if client := client_of(server, run):
        return Spectrum.of(client.spectrum(sources, request, reading, progress))
    networks = [read_network(source, **reading) for source in sources]
    summaries = [each.summary() for each in networks]
    settings = resolve(request, summaries, _posterior(summaries[0], request))
    remaining = stages(settings, [(each.edges, each.n_nodes) for each in networks])
    return Spectrum.of(run_stages(remaining, _run, progress))


def _posterior(
    network: NetworkSummary, request: spectra.SpectraRequest
) -> spectra.PosteriorOverlay | None:
    if request.run is None:
        return None
    with Database.configured() as database, database.read() as connection:
        return posterior_overlay(connection, network, request)


def _run(tasks: Sequence[spectra.SpectraTask]) -> Iterator[spectra.SpectraResult]:
    backend = CpuBackend()
    # The solver releases the GIL. NetworkX does not, and a user's model need not be thread-safe.
    if len(tasks) > 1 and isinstance(tasks[0].work, spectra.MeasureGiant):
        with ThreadPoolExecutor(usable_cores()) as threads:
            yield from threads.map(lambda task: run(task, backend), tasks)
    else:
        yield from (run(task, backend) for task in tasks)
