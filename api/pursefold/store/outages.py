"""Telling a database that cannot serve just now from a fault in this program."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import exc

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
_POSTGRESQL_DISK_FULL = "53100"
_SQLITE_OUTAGES = {
    sqlite3.SQLITE_FULL: _DISK,
    sqlite3.SQLITE_IOERR: _DISK,
    sqlite3.SQLITE_CANTOPEN: _DISK,
    sqlite3.SQLITE_BUSY: _AWAY,
}


@contextmanager
def outages_refused(driver: Any) -> Iterator[None]:
    """`driver` is the module sqlite3 or psycopg, whose own errors come from bulk inserts and backups."""
    try:
        with overtime_refused():
            yield
    except (exc.DBAPIError, exc.TimeoutError, driver.Error) as error:
        cause = getattr(error, "orig", error)
        if (outage := _message_for(cause, driver)) is None:
            raise
        _log.warning("%s (%s)", outage, getattr(cause, "sqlite_errorname", type(cause).__name__))
        raise Unavailable(outage) from cause


def _message_for(cause: BaseException, driver: Any) -> Message | None:
    if isinstance(cause, sqlite3.OperationalError):
        return _SQLITE_OUTAGES.get(cause.sqlite_errorcode & 0xFF)  # The higher bits only refine it.
    if getattr(cause, "sqlstate", None) == _POSTGRESQL_DISK_FULL:
        return _DISK
    return _AWAY if isinstance(cause, driver.OperationalError | exc.TimeoutError) else None
