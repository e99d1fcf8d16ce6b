"""Telling a database that cannot serve just now from a fault in this program."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Engine, event, exc

from pursefold.domain.errors import Unavailable
from pursefold.domain.messages import Message, message
from pursefold.store.query_limit import overtime_refused

_log = logging.getLogger(__name__)

_DISK = message(
    "The database's disk is full or failing, so this could not be done. It will work again once there is room."
)
# A connection that breaks during a commit leaves no way to know which.
_AWAY = message(
    "The database is not answering. Try again shortly, and check first whether a change that you sent was saved."
)
_READ_ONLY = message(
    "The database is read-only just now, so nothing was saved. Reading still works. Tell whoever runs this server."
)
_POSTGRESQL_READ_ONLY = "25006"
_POSTGRESQL_DISK_FULL = "53100"
_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: _DISK,
    sqlite3.SQLITE_IOERR: _DISK,
    sqlite3.SQLITE_CANTOPEN: _DISK,
    sqlite3.SQLITE_BUSY: _AWAY,
}


@contextmanager
def outages_refused(driver: Any, *, may_write: bool = False) -> Iterator[None]:
    """`driver` is the module sqlite3 or psycopg, whose own errors come from bulk inserts and backups.

    Without `may_write`, a write that is refused is a fault in this program.
    """
    try:
        with overtime_refused():
            yield
    except (exc.DBAPIError, exc.TimeoutError, driver.Error) as error:
        cause = getattr(error, "orig", error)
        outage = _READ_ONLY if may_write and _is_read_only(cause) else _message_for(cause, driver)
        if outage is None:
            raise
        _log.warning("%s (%s)", outage, getattr(cause, "sqlite_errorname", type(cause).__name__))
        raise Unavailable(outage) from cause


def follow_permissions(engine: Engine) -> None:
    """Lets SQLite read a read-only file or folder, and write again once it can."""
    path = Path(engine.url.database or "")
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")

    @event.listens_for(engine, "do_connect")
    def connect(_: object, record: Any, __: object, options: dict[str, Any]) -> sqlite3.Connection | None:
        # A connection that is opened read-only stays so, and keeps the others of its process so.
        is_read_only = any(one.exists() and not os.access(one, os.W_OK) for one in (path.parent, path, log, index))
        record.info["serves_once"] = is_read_only
        if is_read_only and not log.exists():  # Even a reader makes a log, unless told that the file cannot change.
            connection: sqlite3.Connection = sqlite3.connect(
                f"{path.absolute().as_uri()}?immutable=1", uri=True, **options
            )
            return connection
        return None

    @event.listens_for(engine, "checkin")
    def close_if_read_only(connection: sqlite3.Connection | None, record: Any) -> None:
        if connection and record.info["serves_once"]:
            record.invalidate()


def _is_read_only(cause: BaseException) -> bool:
    if isinstance(cause, sqlite3.OperationalError):
        return cause.sqlite_errorcode & 0xFF == sqlite3.SQLITE_READONLY
    return getattr(cause, "sqlstate", None) == _POSTGRESQL_READ_ONLY


def _message_for(cause: BaseException, driver: Any) -> Message | None:
    if isinstance(cause, sqlite3.OperationalError):
        return _SQLITE_OUTAGES.get(cause.sqlite_errorcode & 0xFF)  # The higher bits only refine it.
    if getattr(cause, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
        return _DISK
    return _AWAY if isinstance(cause, driver.OperationalError | exc.TimeoutError) else None
