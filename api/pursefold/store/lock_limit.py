"""How long a write to a budget may hold SQLite's one write lock before it is stopped."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import cast

from sqlalchemy import Connection

# Both must have passed. On a busy server the clock alone would also stop small writes, and so add to the load.
SECONDS = 0.75
CPU_SECONDS = 0.1
_STEPS_BETWEEN_LOOKS = 50_000  # of SQLite's virtual machine, which take a few milliseconds


class TookTooLong(Exception):
    """Nothing of the transaction may be kept."""


class _Timer:
    def __init__(self) -> None:
        self._ends_at, self._cpu_ends_at = time.monotonic() + SECONDS, time.thread_time() + CPU_SECONDS
        self.has_run_out = False

    def look(self) -> bool:
        self.has_run_out = time.monotonic() >= self._ends_at and time.thread_time() >= self._cpu_ends_at
        return self.has_run_out


_timer: ContextVar[_Timer | None] = ContextVar("timer", default=None)


def check_lock_limit(*_: object) -> None:
    """It runs before each statement. A long loop that runs none calls it too."""
    if (timer := _timer.get()) and timer.look():
        raise TookTooLong


@contextmanager
def within_lock_limit(connection: Connection) -> Iterator[None]:
    driver, timer = cast(sqlite3.Connection, connection.connection.driver_connection), _Timer()
    token = _timer.set(timer)
    driver.set_progress_handler(timer.look, _STEPS_BETWEEN_LOOKS)
    try:
        yield
    except Exception:
        if not timer.has_run_out:
            raise
    finally:
        driver.set_progress_handler(None, 0)
        _timer.reset(token)
    # Whatever the block made of being stopped: SQLite may have rolled back under it.
    if timer.has_run_out:
        raise TookTooLong
