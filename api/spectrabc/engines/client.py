"""The engine that sends jobs to a server, over REST."""

import os
import secrets
import time
from collections.abc import Callable, Sequence
from typing import Any, Unpack
from urllib.parse import quote

import httpx

from spectrabc.keywords import FilePath, FitKeywords, ReadKeywords, StoppingKeywords, documented
from spectrabc.present.text.progress import JobWatcher, Watcher, watching
from spectrabc.readers.config import fit_options
from spectrabc.readers.options import ReadOptions
from spectrabc.readers.paths import user_path
from spectrabc.readers.sources import screens_in
from spectrabc.results import Result, run_id
from spectrabc_shared import limits, settings
from spectrabc_shared.errors import HTTP_STATUSES, InputError, LimitError, UnavailableError
from spectrabc_shared.jobs.cost import FitCost
from spectrabc_shared.jobs.kinds import COST, SPECTRUM, Job, JobKind
from spectrabc_shared.jobs.spectra import Spectra, SpectraRequest
from spectrabc_shared.options import Options
from spectrabc_shared.problem.catalogue import refuse_registered
from spectrabc_shared.problem.spec import FitRequest, Naming, Stopping
from spectrabc_shared.results.run import Document, Particle, Run

_POLL_SECONDS = 0.25  # Often enough for a progress bar, at little cost to the server.
_PATIENCE_SECONDS = 300.0  # Long enough for a server or its database to restart.
_ERRORS = {status: error for error, status in HTTP_STATUSES.items()}


class Client:
    """A server at `url`. `token` is SPECTRABC_TOKEN by default.

    Each method takes the same arguments as the function of its name, except `workers`.
    """

    def __init__(self, url: str, token: str | None = None):
        try:
            self._url = httpx.URL(url)
            usable = self._url.scheme in ("http", "https") and self._url.host
        except httpx.InvalidURL:
            usable = False
        if not usable:
            raise InputError(f"The server must be a URL like http://127.0.0.1:8000, not {url!r}.")
        token = token or settings.token()
        try:
            self._http = httpx.Client(
                base_url=f"{url.rstrip('/').removesuffix('/api/v1')}/api/v1",
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=httpx.Timeout(60, connect=10),
                # A proxy cannot reach our loopback, and must not see the token or the data.
                trust_env=not settings.is_loopback(self._url.host),
            )
        except (ImportError, ValueError) as error:
            raise InputError(f"The proxy in the environment cannot be used: {error}") from None

    def __reduce__(self) -> tuple[type[Client], tuple[str]]:
        """A pickled Result holds its client, and must not hold the token."""
        return Client, (str(self._url),)

    @documented(FitRequest, ReadOptions)
    def fit(
        self,
        network: FilePath | Sequence[FilePath],
        *,
        config: FilePath | None = None,
        progress: bool | Watcher = True,
        **options: Unpack[FitKeywords],
    ) -> Result:
        """Upload the files, fit them and wait. After KeyboardInterrupt the server goes on."""
        request, reading = fit_options(config, options, network)
        refuse_registered(request.models)
        body = {"network_id": self._upload(network, reading), **request.model_dump(mode="json")}
        key = {"Idempotency-Key": secrets.token_hex(16)}
        run = self._persist("POST", "/runs", json=body, headers=key)
        return self._follow(Result.model_validate(run, context=self), progress)

    @documented(Stopping)
    def resume(
        self,
        run: str | Run,
        *,
        progress: bool | Watcher = True,
        **options: Unpack[StoppingKeywords],
    ) -> Result:
        """Go on with a run, or follow one that is under way."""
        changes = Stopping.parse(options).model_dump(mode="json", exclude_unset=True)
        found = self.show(run)
        if changes or found.status != "running":
            answer = self._call("POST", f"{_path(found)}/continue", json=changes)
            found = Result.model_validate(answer, context=self)
        return self._follow(found, progress)

    def show(self, run: str | Run) -> Result:
        return Result.model_validate(self._call("GET", _path(run)), context=self)

    def runs(self) -> list[Result]:
        found: dict[str, Result] = {}  # By id, since a new run shifts the pages.
        offset = 0
        while items := self._call("GET", "/runs", params={"limit": 200, "offset": offset})["items"]:
            found |= {item["id"]: Result.model_validate(item, context=self) for item in items}
            offset += len(items)
        return list(found.values())

    def rename(self, run: str | Run, name: str | None) -> Result:
        body = Naming.parse({"name": name}).model_dump()
        return Result.model_validate(self._call("PATCH", _path(run), json=body), context=self)

    def cancel(self, run: str | Run) -> Result:
        return Result.model_validate(self._call("POST", f"{_path(run)}/cancel"), context=self)

    def delete(self, run: str | Run) -> str:
        return str(self._call("DELETE", _path(run))["id"])

    def jobs(self, run: str | Run) -> list[Job]:
        return [Job.model_validate(job) for job in self._call("GET", f"{_path(run)}/jobs")]

    def particles(self, run: str | Run, generation: int | None = None) -> list[Particle]:
        query = {"generation": generation} if generation else {}
        found = self._call("GET", f"{_path(run)}/particles", params=query)["items"]
        return [Particle.model_validate(particle) for particle in found]

    def analyse[Answer: Document](
        self,
        kind: JobKind[Options, Answer],
        run: str | Run,
        request: Options,
        progress: bool | JobWatcher,
    ) -> Answer:
        return self._answer(kind, _path(run), request, progress)

    def spectrum(
        self,
        files: Sequence[object],
        request: SpectraRequest,
        reading: ReadKeywords,
        progress: bool,
    ) -> Spectra:
        """What the function `spectrum` calls when it is given a server."""
        refuse_registered(request.models)
        first, *others = (self._upload(file, reading) for file in files)
        request = request.model_copy(update={"networks": others})
        return self._answer(SPECTRUM, f"/networks/{first}", request, progress)

    def cost(
        self, network: object, request: FitRequest, reading: ReadKeywords, progress: bool
    ) -> FitCost:
        """What the function `plan_fit` calls when it is given a server."""
        refuse_registered(request.models)
        return self._answer(COST, f"/networks/{self._upload(network, reading)}", request, progress)

    def _answer[Answer: Document](
        self,
        kind: JobKind[Options, Answer],
        subject: str,
        request: Options,
        progress: bool | JobWatcher,
    ) -> Answer:
        path = f"{subject}/{kind.route}"
        job = Job.model_validate(self._persist("POST", path, json=request.model_dump(mode="json")))
        goes_on = f"Job {job.id} goes on at the server; the same command follows it."
        with watching(progress) as watch:
            return kind.answer_of(self._poll(job, f"/jobs/{job.id}", watch, goes_on))

    def _upload(self, source: object, reading: ReadKeywords) -> str:
        """The network's id. The server pools several screens into one."""
        ids = [self._upload_file(each, reading) for each in screens_in(source)]
        if len(ids) == 1:
            return ids[0]
        return str(self._call("POST", "/networks/pooled", json={"network_ids": ids})["id"])

    def _upload_file(self, path: object, reading: ReadKeywords) -> str:
        if not isinstance(path, str | os.PathLike):
            raise InputError("A server takes a network as a file: give its path.")
        fields = {
            name: ",".join(value) if isinstance(value, list) else str(value)
            for name, value in ReadOptions.parse(reading).chosen().items()
        }
        name = user_path(path)
        try:
            with name.open("rb") as file:
                if os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES:
                    raise LimitError(f"{name} is past the limit of {limits.MAX_FILE_BYTES:,} bytes")
                content = file if file.seekable() else file.read(limits.MAX_FILE_BYTES)
                files = {"file": (name.name, content)}
                answer = self._call("POST", "/networks", data=fields, files=files, timeout=900)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror}") from None
        return str(answer["id"])

    def _follow(self, run: Result, progress: bool | Watcher) -> Result:
        goes_on = f"Run {run.id} goes on at the server; `resume` follows it, and `cancel` stops it."
        with watching(progress, "Ctrl-C leaves it running at the server.") as watch:
            return self._poll(run, _path(run), watch, goes_on)

    def _poll[Polled: (Result, Job)](
        self, found: Polled, path: str, watch: Callable[[Polled], None] | None, goes_on: str
    ) -> Polled:
        """Fetch a run or a job until it ends. `goes_on` is said if the wait is cut short."""
        try:
            while True:
                if watch:
                    watch(found)
                if found.status not in ("queued", "running"):
                    return found
                time.sleep(_POLL_SECONDS)
                found = found.model_validate(self._persist("GET", path), context=self)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(goes_on)
            raise
        except UnavailableError as error:
            raise UnavailableError(f"{error} {goes_on}") from None

    def _persist(self, method: str, path: str, **arguments: Any) -> Any:
        """Make a call that is safe to repeat, and retry it while the server is unavailable."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                return self._call(method, path, **arguments)
            except UnavailableError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(1)

    def _call(self, method: str, path: str, **arguments: Any) -> Any:
        server = f"The server at {self._url.netloc.decode()}"
        try:
            response = self._http.request(method, path, **arguments)
        except httpx.HTTPError as error:
            raise UnavailableError(f"{server} cannot be reached: {error}.") from None
        status = response.status_code
        kind = UnavailableError if status >= 500 else _ERRORS.get(status, InputError)
        try:
            if response.is_success:
                return response.json()
            detail = response.json()["detail"]
        except ValueError, LookupError, TypeError:
            detail = f"{server} answered {status}, and not as spectrabc would."
        raise kind(detail)


def _path(run: str | Run) -> str:
    name = run_id(run)
    if not name.isalnum():  # Such as "" or "..", which would name another route.
        raise _ERRORS[404](f"There is no run {name!r}.")
    return f"/runs/{quote(name)}"
