"""Real servers and workers on free loopback ports, to be killed and started again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg
import redis

from tests.command import COMMAND, gone, wait_for
from tests.service.programs import IS_ROOT, program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def environment(**settings):
    kept = {name: value for name, value in os.environ.items() if "SPECTRABC_" not in name}
    return kept | {name: str(value) for name, value in settings.items()}


class Part:
    shows_log = True

    def __init__(self, command, **options):
        self.command, self.options, self.process = list(map(str, command)), options, None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.kill()
        if self.shows_log:
            print(self.log[-5000:])  # pytest shows it for a test that failed.
        self._log.close()

    @property
    def log(self):
        """The process shares the file's offset, so reading must not move it."""
        file = self._log.fileno()
        return os.pread(file, os.fstat(file).st_size, 0).decode(errors="replace")

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        if not self.running:
            self._earlier = len(self.log)
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                **self.options,
            )
            wait_for(lambda: not self.running or self.ready())
            assert self.running, self.log
        return self

    def said(self, words):
        return words in self.log[self._earlier :]

    def kill(self):
        """kill -9, of the process and of all that it started."""
        if not self.running:
            return
        self.process.send_signal(signal.SIGSTOP)  # So that it starts nothing more.
        children = psutil.Process(self.process.pid).children(recursive=True)
        for each in (self.process, *children):
            with suppress(psutil.NoSuchProcess):
                each.kill()
        self.process.wait()
        wait_for(lambda: all(map(gone, children)))

    @property
    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    @contextmanager
    def frozen(self, only_children=False):
        itself = [] if only_children else [psutil.Process(self.process.pid)]
        with suspended(itself), suspended(self.children):
            yield

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


@contextmanager
def suspended(processes):
    def tell(number):
        for each in processes:
            with suppress(psutil.NoSuchProcess):
                each.send_signal(number)

    tell(signal.SIGSTOP)
    try:
        yield
    finally:
        tell(signal.SIGCONT)


class Postgres(Part):
    def __init__(self):
        initdb, self._port, self._count = program("initdb").resolve(), free_port(), 0
        self._folder, options = Path(tempfile.mkdtemp(prefix="spectrabc-postgres-")), {}
        if IS_ROOT:  # Postgres refuses to run as root.
            shutil.chown(self._folder, "nobody")
            options = {"user": "nobody", "cwd": self._folder}
        data = ["-D", self._folder / "data"]
        create = [
            initdb,
            *data,
            "-U",
            "spectrabc",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        ]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **options)
        # -F spares the waits for the disk, which only a loss of power needs.
        listen = ["-F", "-h", "127.0.0.1", "-p", self._port, "-k", ""]
        super().__init__([initdb.with_name("postgres"), *data, *listen], **options)

    def __exit__(self, *_):
        if self.running:  # A quick stop, which frees its shared memory where a kill would not.
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()
        super().__exit__()
        shutil.rmtree(self._folder)

    def url(self, database):
        return f"postgresql://spectrabc@127.0.0.1:{self._port}/{database}"

    def ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        self._count += 1
        self.execute(f"CREATE DATABASE runs{self._count} {options}")
        return self.url(f"runs{self._count}")

    @contextmanager
    def database_in(self, folder):
        """Its log stays on the roomy disk, since Postgres stops altogether if that fills."""
        folder.mkdir()
        if IS_ROOT:
            shutil.chown(folder, "nobody")
        self.execute(f"CREATE TABLESPACE small LOCATION '{folder}'")
        try:
            yield (url := self.new_database("TABLESPACE small"))
        finally:
            self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")
            self.execute("DROP TABLESPACE small")


class Redis(Part):
    """It saves nothing, so a restart wipes it."""

    def __init__(self):
        port = free_port()
        self.url = f"redis://:secret@127.0.0.1:{port}/0"
        self.client = redis.Redis.from_url(self.url, decode_responses=True)
        listen = ["--bind", "127.0.0.1", "--port", port, "--requirepass", "secret"]
        super().__init__([program("redis-server"), *listen, "--save", ""])

    def ready(self):
        with suppress(redis.RedisError):
            return self.client.ping()


class Foreground(Part):
    def ready(self):
        return True


class Worker(Part):
    def __init__(self, broker_url, command=None, **settings):
        command = command or [*COMMAND, "worker", "--device", "cpu", "--concurrency", 1]
        super().__init__(command, env=environment(SPECTRABC_BROKER_URL=broker_url, **settings))

    def ready(self):
        return self.said("is ready")


class Server(Part):
    def __init__(self, *arguments, command=(*COMMAND, "serve"), **settings):
        self.port = free_port()
        self.url, token = f"http://127.0.0.1:{self.port}", settings.get("SPECTRABC_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60)
        super().__init__([*command, *arguments, "--port", self.port], env=environment(**settings))

    def ready(self):
        with suppress(httpx.TransportError):
            return self.http.get(f"{self.url}/healthz").is_success

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def upload(self, path, **options):
        files = {"file": (path.name, path.read_bytes())}
        return self.http.post("/networks", files=files, data=options).raise_for_status().json()

    def submit(self, path, **options):
        body = {"network_id": self.upload(path)["id"], **options}
        return self.http.post("/runs", json=body).raise_for_status().json()["id"]

    def run(self, run_id):
        return self.get(f"/runs/{run_id}")

    def ended(self, run_id, seconds=120):
        """Asking more often would take a third of a core from the run."""
        wait_for(lambda: self.run(run_id)["status"] not in ("queued", "running"), seconds, 0.2)
        return self.run(run_id)

    def cancel(self, run_id):
        return self.http.post(f"/runs/{run_id}/cancel").raise_for_status().json()
