"""Writing to one budget without holding up the others.

PostgreSQL locks the budget's row alone. SQLite has one writer, so there a write that passes the time limit is rolled
back and runs again on a scratch copy. The writer is then needed only to apply the difference.
"""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, Executable, select
from sqlalchemy.exc import IntegrityError
from sqlmodel import col

from pursefold.domain.errors import Unavailable
from pursefold.store.database import Database
from pursefold.store.lock_limit import TookTooLong, within_lock_limit
from pursefold.store.scratch import ScratchCopy
from pursefold.store.tables.people import Budget

T = TypeVar("T")

_MOST_TRIES = 5

_log = logging.getLogger(__name__)


class Shared(NamedTuple):
    """What a write depends on beyond its budget. Writes with the same topic take turns."""

    topic: str
    state: Executable


class _Outdated(Exception):
    """What the scratch copy was made from has changed."""


def write_to_budget(
    database: Database,
    find_budget: Callable[[Connection], str],
    work: Callable[[Connection, str], T],
    *,
    shared: Shared | None = None,
    only_previews: bool = False,
) -> T:
    """One transaction, which `work` may roll back. It may be called again, so it must do nothing outside of that."""
    if not database.is_sqlite:
        with database.write_alone(shared.topic) if shared else database.write() as connection:
            return work(connection, find_budget(connection))
    with database.read() as connection:
        budget_id = find_budget(connection)
    topics = [shared.topic, budget_id] if shared else [budget_id]
    with ExitStack() as turns:
        for topic in topics:
            turns.enter_context(database.turns.taken(topic))
        for _ in range(_MOST_TRIES):
            with database.write() as connection:
                with suppress(TookTooLong), within_lock_limit(connection):
                    return work(connection, budget_id)
                connection.rollback()
            if only_previews:
                turns.close()
            with suppress(_Outdated), ExitStack() as reservations:
                for topic in () if only_previews else topics:
                    reservations.enter_context(database.turns.reserved(topic))
                return _write_on_copy(database, budget_id, work, shared)
    raise Unavailable("The budget kept changing while this was worked out, so nothing was changed. Try again.")


@contextmanager
def short_write(database: Database, budget_id: str) -> Iterator[Connection]:
    """For what is always small. It waits for a long write to the same budget, which would else start over."""
    with database.turns.taken(budget_id) if database.is_sqlite else nullcontext(), database.write() as connection:
        yield connection


def _write_on_copy(
    database: Database, budget_id: str, work: Callable[[Connection, str], T], shared: Shared | None
) -> T:
    version = select(col(Budget.version), col(Budget.stamp)).where(col(Budget.id) == budget_id)

    def state() -> list[Any]:
        return [connection.execute(one).all() for one in ([version, shared.state] if shared else [version])]

    with database.own_connection() as connection:
        copy = ScratchCopy(connection, budget_id)
        with connection.begin():
            seen = state()
            result = work(connection, budget_id)
            if not (connection.in_transaction() and (difference := copy.difference())):
                return result
        copy.make_way_for(difference)
        try:
            with database.write_on(connection):
                if state() != seen:
                    raise _Outdated
                difference.apply()
        except (sqlite3.IntegrityError, IntegrityError) as error:
            # Such as a token that was deleted, or a key that was used in another budget. The next try will say so.
            _log.warning("A long write is worked out again: %s", error)
            raise _Outdated from error
    return result
