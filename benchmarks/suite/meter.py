"""The memory and CPU time of a process and of all that it starts."""

import subprocess
import tempfile
import threading
import time
from contextlib import suppress

import psutil

_COMPILING = "Compiling the numerical kernels"
_TICK_SECONDS = 0.02
_TICKS_A_CENSUS = 10  # Finding children reads every process on the machine.


class CaseFailedError(Exception):
    pass


class CompiledError(Exception):
    """The process spent some of its time compiling kernels."""


class Metered:
    """A process whose tree is sampled while it lives, and is killed on leaving.

    Memory is the peak sum of resident sizes, which counts a shared library once a process.
    """

    def __init__(self, command, environment):
        self._out, self._err = (tempfile.TemporaryFile("a+") for _ in range(2))  # noqa: SIM115
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(part) for part in command],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=self._out,
            stderr=self._err,
        )
        self._root = psutil.Process(self.process.pid)
        self._cpu = {self._root: 0.0}
        self.peak_bytes = 0
        self._lock, self._over = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        self._over.set()
        self._thread.join()
        self._kill()
        self.process.wait()
        with self._out, self._err:
            self._err.seek(0)
            if kind is not KeyboardInterrupt and _COMPILING in self._err.read():
                raise CompiledError

    def cpu_seconds(self, itself=True):
        """With `itself` false, only that of the processes that it started."""
        self._sample(census=True)
        with self._lock:
            return sum(cpu for each, cpu in self._cpu.items() if itself or each is not self._root)

    def wait(self, limit):
        """Return the wall time and standard output of a process that ends by itself."""
        alarm = threading.Timer(limit, self._kill)  # `wait(limit)` would poll, 50 ms apart.
        alarm.start()
        try:
            self.process.wait()
        finally:
            alarm.cancel()
        if (seconds := time.perf_counter() - self.started) >= limit:
            raise TimeoutError
        self.check()
        self._out.seek(0)
        return seconds, self._out.read()

    def check(self):
        if code := self.process.poll():
            self._err.seek(0)
            raise CaseFailedError(f"exit {code}: {' '.join(self._err.read().splitlines()[-2:])}")

    def _kill(self):
        self._sample(census=True)
        with self._lock:
            for each in self._cpu:
                with suppress(psutil.NoSuchProcess):  # psutil also refuses an id that was reused.
                    each.kill()

    def _watch(self):
        ticks = 0
        while not self._over.wait(_TICK_SECONDS):
            self._sample(census=ticks % _TICKS_A_CENSUS == 0)
            ticks += 1

    def _sample(self, census):
        with self._lock:
            with suppress(psutil.NoSuchProcess):
                for child in self._root.children(recursive=True) if census else ():
                    self._cpu.setdefault(child, 0.0)
            resident = 0
            for each in self._cpu:
                with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                    resident += each.memory_info().rss
                    self._cpu[each] = sum(each.cpu_times()[:2])
            self.peak_bytes = max(self.peak_bytes, resident)
