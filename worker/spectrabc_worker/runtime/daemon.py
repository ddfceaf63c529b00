"""A Celery worker that takes the tasks of one kind of device."""

import logging
import os
import secrets
import socket
from typing import Any

from celery import Celery, signals
from celery.worker import state
from celery.worker.consumer import Consumer

from spectrabc_shared.environment import ONE_THREAD
from spectrabc_shared.problem.catalogue import versions
from spectrabc_shared.protocol import broker
from spectrabc_shared.types import Device
from spectrabc_worker.runtime import attempts
from spectrabc_worker.runtime.heartbeat import Heart
from spectrabc_worker.runtime.watchdog import Watchdog

_log = logging.getLogger(__name__)


class _SteadyConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        """Try every second for ever. Celery's own pauses grow to half a minute."""

        def report(error: Exception, _: float) -> None:
            if str(error) not in reported:
                _log.error("The broker cannot be reached: %s Trying again.", error)
                reported.add(str(error))

        reported: set[str] = set()
        return conn.ensure_connection(
            report, interval_start=1, interval_step=0, interval_max=1, callback=state.maybe_shutdown
        )


def _reap_often(sender: Consumer, **_: object) -> None:
    """Celery can miss a process's exit, and would leave its slot idle for up to 5 s."""
    sender.timer.call_repeatedly(0.25, sender.pool.maintain_pool)


def work(
    url: str,
    device: Device,
    device_name: str,
    processes: int,
    function: str = f"{attempts.__name__}:score_on",
) -> int:
    """Serve until stopped, and return the exit code. `function(device, task)` does the work."""
    os.environ.update(ONE_THREAD)
    worker_id = f"{socket.gethostname()}-{secrets.token_hex(3)}"
    app = Celery("spectrabc", include=[attempts.__name__])
    app.conf.update(
        broker.celery_settings(url),
        broker_channel_error_retry=True,  # Or taking a task from a full Redis would end the worker.
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # It concerns only late acks, but Celery warns at each outage unless it is set.
        worker_cancel_long_running_tasks_on_connection_loss=True,
        worker_consumer=f"{__name__}:{_SteadyConsumer.__name__}",
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_pool_start_method="spawn",  # CUDA and OpenMP break after a fork.
        worker_proc_alive_timeout=120,
        worker_redirect_stdouts=False,
        spectrabc_device=device,
        spectrabc_function=function,
        spectrabc_worker=worker_id,
    )
    heart = Heart(attempts.connect(url), worker_id, device, device_name, processes)
    signals.worker_ready.connect(_reap_often)
    signals.worker_ready.connect(heart.start)
    signals.worker_shutdown.connect(heart.stop)
    watchdog = Watchdog(attempts.connect(url))
    signals.worker_ready.connect(watchdog.start)
    signals.worker_shutting_down.connect(watchdog.leave)
    worker = app.Worker(
        hostname=worker_id,
        concurrency=processes,
        queues=[broker.queue("auto", versions()), broker.queue(device, versions())],
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    worker.start()
    return int(worker.exitcode or 0)
