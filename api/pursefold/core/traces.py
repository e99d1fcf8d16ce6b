"""Removing what was erased from SQLite's files.

SQLite overwrites deleted rows, but its write-ahead log keeps their old pages until it is emptied. And a row that was
once moved may have left a copy in the unused part of another page, which only rebuilding the file removes.
"""

from datetime import timedelta

from sqlalchemy import Connection, delete, func, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.ids import new_id
from pursefold.store.sql import fetch_all, insert_row
from pursefold.store.tables.log import LoggedChange
from pursefold.store.tables.people import Budget
from pursefold.store.tables.upkeep import Erasure

# Writers wait while the file is rebuilt. Past this size that is too long, so it waits until nobody is at work.
_QUICKLY_REBUILT_BYTES = 32 * 1024**2
_IDLE_FOR = timedelta(minutes=15)


def note_erasure(connection: Connection) -> None:
    """Call it in the transaction that erases the last row."""
    if connection.dialect.name == "sqlite":
        insert_row(connection, Erasure(id=new_id("er")))


def remove_traces(site: Site) -> None:
    """Does what can be done without holding anyone up. The rest is left for the next call."""
    database = site.database
    with database.read() as connection:
        erasures = fetch_all(connection, Erasure)
        may_rebuild = bool(erasures) and (_bytes_in(connection) <= _QUICKLY_REBUILT_BYTES or _is_idle(connection))
    if not may_rebuild and all(erasure.log_is_emptied for erasure in erasures):
        return
    # The log goes first: while a long read keeps it from being emptied, a rebuild would only add to it.
    if not database.empty_log():
        return
    if may_rebuild:
        database.rebuild_file()
    these = col(Erasure.id).in_([erasure.id for erasure in erasures])
    is_done = may_rebuild and database.empty_log()
    with database.write() as connection:
        done = delete(Erasure) if is_done else update(Erasure).values(log_is_emptied=True)
        connection.execute(done.where(these))


def _bytes_in(connection: Connection) -> int:
    size: int = connection.exec_driver_sql(
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    ).scalar_one()
    return size


def _is_idle(connection: Connection) -> bool:
    newest_of_each = (
        select(col(LoggedChange.made_at))
        .where(col(LoggedChange.budget_id) == Budget.id)
        .order_by(col(LoggedChange.version).desc())
        .limit(1)
        .scalar_subquery()
    )
    last = connection.scalar(select(func.max(newest_of_each)).select_from(Budget))
    is_importing = connection.scalar(select(col(Budget.id)).where(~col(Budget.visible)).limit(1))
    return not is_importing and (last is None or last < clock.now() - _IDLE_FOR)
