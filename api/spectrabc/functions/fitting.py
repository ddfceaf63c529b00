"""Fit a network on this machine, and manage the runs in its store."""

from typing import Unpack

from spectrabc.engines.embedded import Embedded
from spectrabc.keywords import FilePath, FitKeywords, StoppingKeywords, documented
from spectrabc.present.text.progress import Watcher
from spectrabc.readers import ReadOptions
from spectrabc.results import Result
from spectrabc_shared.problem.spec import FitRequest, Stopping
from spectrabc_shared.results.run import Run


@documented(FitRequest, ReadOptions)
def fit(
    network: object,
    *,
    config: FilePath | None = None,
    workers: int | None = None,
    progress: bool | Watcher = True,
    **options: Unpack[FitKeywords],
) -> Result:
    """Fit growth models to a network, and return the stored run.

    `network` is anything that `read_network` takes, such as a list of several screens. `config` is
    a TOML or JSON file of options, which the keywords override; one of the two must give
    `genome_size`. `workers` is the number of processes, by default one for each usable core.
    `progress` is shown on standard error, or passed to a function several times a second.

    Raises `InputError` for bad input. After KeyboardInterrupt the run can be resumed.
    """
    return Embedded(workers).fit(network, config=config, progress=progress, **options)


@documented(Stopping)
def resume(
    run: str | Run,
    *,
    workers: int | None = None,
    progress: bool | Watcher = True,
    **options: Unpack[StoppingKeywords],
) -> Result:
    """Go on with a stopped run, or take a finished one further, as to a lower `epsilon`.

    An option that is left out keeps the run's value. `workers` and `progress` are as in `fit`.
    """
    return Embedded(workers).resume(run, progress=progress, **options)


_local = Embedded()
show, runs, cancel, delete = _local.show, _local.runs, _local.cancel, _local.delete
rename, jobs, particles = _local.rename, _local.jobs, _local.particles
