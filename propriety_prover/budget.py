"""A time budget that holds in any thread."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

TIMEOUT = 60.0
REMINDER_SECONDS = 0.2

T = TypeVar("T")


class OutOfTime(BaseException):
    """Not an Exception, so that no `except Exception` in a library swallows it."""


@contextmanager
def time_budget(seconds: float) -> Iterator[None]:
    """Raises OutOfTime in the calling thread once the time is up. Signals would reach only the main thread."""
    worker, finished, turn = threading.get_ident(), threading.Event(), threading.Lock()

    def interrupt(error: type[BaseException] | None) -> None:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker), ctypes.py_object(error) if error else None)

    def watch() -> None:
        wait = min(seconds, threading.TIMEOUT_MAX)
        while not finished.wait(wait):
            with turn:
                if not finished.is_set():
                    interrupt(OutOfTime)
            wait = REMINDER_SECONDS  # a bare `except` or a finaliser may have swallowed it

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        try:
            with turn:
                finished.set()
        finally:
            finished.set()


def within(seconds: float, work: Callable[[], T], otherwise: T) -> T:
    if seconds > 0:
        with suppress(OutOfTime), time_budget(seconds):
            return work()
    return otherwise
