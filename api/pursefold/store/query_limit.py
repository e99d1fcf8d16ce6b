"""The time limit on one statement."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from sqlalchemy import Connection, Engine, event

from pursefold.domain.errors import Unavailable

_SQLITE_STEPS_BETWEEN_CHECKS = 1_000_000  # Some 30 ms. Each check waits for the GIL.
_POSTGRESQL_CANCELLED = "57014"

_is_lifted: ContextVar[bool] = ContextVar("is_lifted", default=False)


@contextmanager
def without_time_limit(begun: Connection | None = None) -> Iterator[None]:
    """For a job that takes as long as its budget or database is large.

    It covers the transactions that begin inside, and the rest of one that has `begun`.
    """
    if begun is not None and begun.dialect.name == "postgresql":
        begun.exec_driver_sql("SET LOCAL statement_timeout = 0")
    token = _is_lifted.set(True)
    try:
        yield
    finally:
        _is_lifted.reset(token)


def seconds_allowed(usual: float) -> float:
    """Zero is no limit."""
    return 0 if _is_lifted.get() else usual


@contextmanager
def overtime_refused() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not _was_stopped(error):
            raise
        raise Unavailable(
            "This took the database too long and was stopped, so nothing was changed. "
            "Ask for less at once, such as a shorter range of dates, or try again later."
        ) from error


class _Deadline:
    at = math.inf

    def has_passed(self) -> bool:
        return time.monotonic() > self.at


def limit_sqlite_statements(engine: Engine, seconds: float) -> None:
    @event.listens_for(engine, "checkout")
    def watch(connection: sqlite3.Connection, record: Any, _: object) -> None:
        record.info["deadline"] = deadline = _Deadline()
        connection.set_progress_handler(deadline.has_passed, _SQLITE_STEPS_BETWEEN_CHECKS)

    @event.listens_for(engine, "before_cursor_execute")
    def start(connection: Connection, _cursor: object, _sql: str, _values: object, context: Any, _many: bool) -> None:
        # The time between a stream's batches is its reader's, and PostgreSQL does not count it either.
        allowed = 0 if "yield_per" in context.execution_options else seconds_allowed(seconds)
        connection.info["deadline"].at = time.monotonic() + (allowed or math.inf)


def _was_stopped(error: BaseException | None) -> bool:
    """SQLite rolls back all of a write that it stops, so a savepoint's own error may lie on top."""
    if error is None:
        return False
    return (
        getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT
        or getattr(error, "sqlstate", None) == _POSTGRESQL_CANCELLED
        or _was_stopped(error.__cause__ or error.__context__)
    )
