"""Telling a database that cannot serve just now from a fault in this program."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from sqlalchemy import exc

from pursefold.domain.errors import Unavailable

_log = logging.getLogger(__name__)

_FULL = "The database's disk is full, so nothing was saved. It will work again as soon as there is room."
# A connection that breaks during a commit leaves no way to know which.
_AWAY = "The database is not answering. Try again shortly, and check first whether a change that you sent was saved."
_SQLITE_OUTAGES = {sqlite3.SQLITE_IOERR, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN}


@contextmanager
def outages_refused() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError, psycopg.Error, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        if (message := _message_for(cause)) is None:
            raise
        _log.warning("%s (%s)", message, getattr(cause, "sqlite_errorname", type(cause).__name__))
        raise Unavailable(message) from cause


def _message_for(cause: BaseException) -> str | None:
    if isinstance(cause, sqlite3.OperationalError):
        primary_code = cause.sqlite_errorcode & 0xFF
        return _FULL if primary_code == sqlite3.SQLITE_FULL else _AWAY if primary_code in _SQLITE_OUTAGES else None
    if isinstance(cause, psycopg.errors.DiskFull):
        return _FULL
    return _AWAY if isinstance(cause, psycopg.OperationalError | exc.TimeoutError) else None
