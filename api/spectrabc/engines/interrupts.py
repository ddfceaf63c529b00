"""Ctrl-C and SIGTERM, put off until a moment that is safe."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], None]]:
    """The function given raises the KeyboardInterrupt that was put off, if there is one.

    Raised inside a transaction, it could leave SQLite locked against the very write that records
    the interruption. A second signal is not put off, and a program's own handlers are left alone.
    """
    pending = False

    def raise_pending() -> None:
        if pending:
            raise KeyboardInterrupt

    def put_off(*_: object) -> None:
        nonlocal pending
        raise_pending()
        pending = True

    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for number in signal.SIGINT, signal.SIGTERM:
                if signal.getsignal(number) is signal.default_int_handler:
                    restoring.callback(signal.signal, number, signal.signal(number, put_off))
        try:
            yield raise_pending
        except Exception:
            raise_pending()  # A program that catches the error must still stop.
            raise
    raise_pending()
