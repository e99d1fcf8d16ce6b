"""What each connection reads. A read never waits for a writer, so it is counted in memory and stored later."""

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, case, delete, exists, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.domain.errors import Unavailable
from pursefold.store.database import Database
from pursefold.store.sql import chunks, fetch_by, insert_or_update
from pursefold.store.tables.base import table_of
from pursefold.store.tables.grants import Grant, GrantedBudget, ReadCount
from pursefold.store.tables.people import Budget, Membership

DAYS_KEPT = 30
_SECONDS_UNSAVED = 30
_GRANTS_AT_ONCE = 50

_log = logging.getLogger(__name__)

_Counts = Counter[tuple[str, datetime]]  # by what was read and the minute


class ReadCounter:
    """Each process has its own, and adds its counts to those that are stored."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: dict[str, _Counts] = defaultdict(Counter)
        self._timer: threading.Timer | None = None
        self._counting = threading.Lock()
        # Held while counts move from memory to the database, so that nobody sees them in both or in neither.
        self._moving = threading.Lock()

    def count(self, grant_id: str | None, name: str) -> None:
        """`name` is that of a tool, a resource or a route."""
        if grant_id is None:
            return
        with self._counting:
            self._unsaved[grant_id][name, clock.now().replace(second=0, microsecond=0)] += 1
            self._save_soon()

    def counts_of(self, grant_id: str) -> list[ReadCount]:
        """The stored counts with this process's own, the latest day first and in it the most frequent."""
        with self._moving, self._database.read() as connection:
            zone = _time_zones(connection, [grant_id])[grant_id]
            stored = fetch_by(connection, ReadCount, grant_id=grant_id)
            counts = _by_day([*stored, *self._unsaved_counts(grant_id, self._copy(grant_id), zone)])
        for one in counts:
            one.last_read_at = one.last_read_at.astimezone(zone)
        recent = [one for one in counts if one.day >= _first_day_kept()]
        return sorted(recent, key=lambda one: (-one.day.toordinal(), -one.count, one.name))

    def save(self) -> None:
        """What cannot be stored stays in memory for the next time."""
        with self._counting:
            if self._timer:
                self._timer.cancel()
            self._timer, grant_ids = None, list(self._unsaved)
        try:
            with self._database.in_background():
                for some in chunks(grant_ids, _GRANTS_AT_ONCE):
                    self._save(some)
        except Unavailable as error:  # The database may be back by the next read.
            _log.warning("The counts of reads could not be stored: %s", error)
        except Exception:
            _log.exception("The counts of reads could not be stored")

    def _save_soon(self) -> None:
        if self._timer is None:
            self._timer = threading.Timer(_SECONDS_UNSAVED, self.save)
            self._timer.daemon = True
            self._timer.start()

    def _save(self, grant_ids: Sequence[str]) -> None:
        with ExitStack() as until_committed:
            with self._database.write() as connection:
                # Any wait is here: with a grant's lock, no other process adds to its counts or revokes it.
                rows = select(col(Grant.id)).where(col(Grant.id).in_(grant_ids)).order_by(col(Grant.id))
                existing = connection.scalars(rows.with_for_update(key_share=True)).all()
                until_committed.enter_context(self._moving)
                saved, zones = {one: self._copy(one) for one in grant_ids}, _time_zones(connection, existing)
                if counts := [count for one in existing for count in self._unsaved_counts(one, saved[one], zones[one])]:
                    _add(connection, _by_day(counts))
            with self._counting:
                for grant_id in grant_ids:
                    if rest := self._unsaved.pop(grant_id, Counter()) - saved[grant_id]:
                        self._unsaved[grant_id] = rest

    def _copy(self, grant_id: str) -> _Counts:
        with self._counting:
            return Counter(self._unsaved.get(grant_id))

    @staticmethod
    def _unsaved_counts(grant_id: str, counts: _Counts, zone: ZoneInfo) -> list[ReadCount]:
        return [
            ReadCount(
                grant_id=grant_id, day=minute.astimezone(zone).date(), name=name, count=count, last_read_at=minute
            )
            for (name, minute), count in counts.items()
        ]


def prune_read_counts(database: Database) -> None:
    with database.write() as connection:
        connection.execute(delete(ReadCount).where(col(ReadCount.day) < _first_day_kept()))


def _first_day_kept() -> date:
    return clock.now().date() - timedelta(days=DAYS_KEPT)


def _by_day(counts: list[ReadCount]) -> list[ReadCount]:
    alike = defaultdict(list)
    for one in counts:
        alike[one.grant_id, one.day, one.name].append(one)
    return [
        ReadCount(
            grant_id=grant_id,
            day=day,
            name=name,
            count=sum(one.count for one in parts),
            last_read_at=max(one.last_read_at for one in parts),
        )
        for (grant_id, day, name), parts in alike.items()
    ]


def _add(connection: Connection, counts: list[ReadCount]) -> None:
    table = table_of(ReadCount)
    insert = insert_or_update(connection, table)
    stored_at, new_at = table.c.last_read_at, insert.excluded["last_read_at"]
    added = {
        "count": table.c["count"] + insert.excluded["count"],
        "last_read_at": case((new_at > stored_at, new_at), else_=stored_at),
    }
    upsert = insert.on_conflict_do_update(index_elements=table.primary_key, set_=added)
    connection.execute(upsert, [one.model_dump() for one in counts])


def _time_zones(connection: Connection, grant_ids: Sequence[str]) -> dict[str, ZoneInfo]:
    """For each connection, that of the oldest budget that it reaches."""
    is_granted = exists().where(col(GrantedBudget.grant_id) == Grant.id, col(GrantedBudget.budget_id) == Budget.id)
    oldest_last = (
        select(col(Grant.id), col(Budget.time_zone))
        .join(Membership, col(Membership.user_id) == Grant.user_id)
        .join(Budget, col(Budget.id) == Membership.budget_id)
        .where(col(Grant.id).in_(grant_ids), col(Grant.all_budgets) | is_granted)
        .order_by(col(Budget.created_at).desc())
    )
    zones = {row.id: row.time_zone for row in connection.execute(oldest_last)}
    return {grant_id: ZoneInfo(zones.get(grant_id, "UTC")) for grant_id in grant_ids}
