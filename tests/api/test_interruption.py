"""Real processes, real signals."""

import os
import signal
import subprocess
from functools import partial

import psutil
import pytest

import spectrabc
from spectrabc.engines.driving import drive_run
from spectrabc.engines.interrupts import deferred_interrupts
from tests.command import COMMAND, document, gone, wait_for
from tests.scheduler import toy

OPTIONS = {"genome_size": 500, "particles": 150, "seed": 7, "max_generations": 10}
OPTIONS |= {"distance": "adjacency", "assay": "perfect"}


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job, as these tests may be, inherits an ignored SIGINT.
        preexec_fn=None
        if os.name == "nt"
        else partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    )


def reached(generations):
    return wait_for(lambda: [r for r in spectrabc.runs() if len(r.generations) >= generations])[0]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.slow
def test_kills_and_workers_change_no_bit(network_file, database):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTIONS.items()]
    process = start("fit", network_file, *flags, "--workers", 2)
    run = reached(2)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    assert spectrabc.show(run).status == "interrupted"
    wait_for(lambda: all(map(gone, children)))
    process.communicate()

    process = start("resume", run.id, "--workers", 2)
    reached(len(spectrabc.show(run).generations) + 1)
    os.killpg(process.pid, signal.SIGINT)  # As a terminal sends Ctrl-C.
    message = process.communicate()[1]
    assert (process.returncode, spectrabc.show(run).status) == (130, "interrupted")
    assert "can be resumed" in message
    assert "Traceback" not in message

    resumed = document("resume", run.id, "--workers", 2)
    alone = spectrabc.fit(network_file, workers=1, progress=False, **OPTIONS)
    assert toy.particles(database, run.id) == toy.particles(database, alone.id)
    expected = alone.model_dump(mode="json")
    assert all(resumed[key] == expected[key] for key in ("generations", "models", "audit"))


@pytest.mark.slow
def test_cancel_stops_a_fit_in_another_process(network_file):
    process = start("fit", network_file, "--genome-size", 500, "--epsilon", 0)
    spectrabc.cancel(reached(1))
    process.communicate(timeout=120)
    assert (process.returncode, spectrabc.runs()[0].status) == (1, "cancelled")


@pytest.fixture(params=[signal.SIGINT, signal.SIGTERM])
def interrupt(request):
    """Sends this process a signal, which is handled as the command has it."""
    before = signal.signal(request.param, signal.default_int_handler)
    yield partial(signal.raise_signal, request.param)
    assert signal.signal(request.param, before) is signal.default_int_handler


@pytest.mark.parametrize(("signals", "steps"), [(1, 1), (2, 0)])
def test_only_a_second_signal_breaks_into_a_step(database, interrupt, signals, steps):
    """A step may be in mid-transaction, and hold the lock that the run's last write needs."""
    to_send, whole_steps = [interrupt] * signals, []

    class Interrupting(toy.Shuffler):
        def poll(self, timeout):
            while to_send:
                to_send.pop()()
            whole_steps.append(results := super().poll(timeout))
            return results

    lease = toy.start(database, toy.spec({"one": toy.UNIT}, max_generations=2))
    with pytest.raises(KeyboardInterrupt, match="can be resumed"):
        drive_run(lease, None, Interrupting(), progress=False)
    assert len(whole_steps) == steps
    assert spectrabc.show(lease.job.id).status == "interrupted"


def test_an_error_does_not_hide_a_signal_that_was_put_off(interrupt):
    def fail():
        with deferred_interrupts():
            interrupt()
            raise spectrabc.InputError("The database is locked.")

    with pytest.raises(KeyboardInterrupt) as caught:
        fail()
    assert isinstance(caught.value.__context__, spectrabc.InputError)
