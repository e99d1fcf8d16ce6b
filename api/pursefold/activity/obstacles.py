"""Finding what stands in an undo's way, and the change that put it there."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Row, UniqueConstraint, func, select, tuple_
from sqlmodel import col

from pursefold.activity.actors import actors_of
from pursefold.core.change import Change
from pursefold.core.change_log import Recorded, find_change, recorded_models, rows_now, summary_of
from pursefold.core.guards import Fields
from pursefold.domain.errors import Conflict
from pursefold.domain.messages import Message, by_reader, joined, message
from pursefold.store.sql import Condition, chunks, same_budget
from pursefold.store.tables.base import LedgerRow, table_of
from pursefold.store.tables.log import LoggedChange, LoggedRow


class Later:
    """The log after the change that is being undone."""

    def __init__(self, change: Change, target: LoggedChange) -> None:
        self._change, self._target = change, target
        self._first_values: dict[str, dict[str, dict[str, Any]]] = {}

    def first_values(self, table_name: str) -> dict[str, dict[str, Any]]:
        """By row id, what each field that was edited later held before its first such edit."""
        if table_name not in self._first_values:
            found = self._first_values[table_name] = {}
            for row in self._rows(col(LoggedRow.table_name) == table_name, col(LoggedRow.before).is_not(None)):
                found[row.row_id] = found.get(row.row_id, {}) | row.before
        return self._first_values[table_name]

    def edited(self, model: Recorded, field: str) -> set[str]:
        """The rows in which a later change that still stands has set this field."""
        edits = self._rows(col(LoggedRow.table_name) == table_of(model).name, col(LoggedRow.before).is_not(None))
        return {row.row_id for row in edits if field in (row.after or {}) and not (row.undone_by or row.undid)}

    def inserted(self, row: LedgerRow) -> bool:
        """A row that was there at the time is not new for having been removed and put back."""
        if any(one.version > self._target.version for one in self._change.having(LoggedChange, id=row.change_id)):
            return True
        logged = self._rows(col(LoggedRow.row_id) == row.id)
        return bool(logged) and logged[-1].before is None

    def blocks(self, reason: str, row_id: str, field: str | None = None) -> Conflict:
        edits = self._rows(col(LoggedRow.row_id) == row_id)
        culprits = [row for row in edits if field is None or field in (row.after or {})]
        culprit_id = self._most_telling(culprits) or self._bulk_change_of(row_id)
        return self._error(message("since then, {reason}.", reason=reason), culprit_id)

    def blocks_by_invariant(self, fault: str) -> Conflict:
        its_transactions = select(col(LoggedRow.transaction_id)).where(
            self._change.owns(LoggedRow), col(LoggedRow.change_id) == self._target.id
        )
        edits = self._rows(col(LoggedRow.transaction_id).in_(its_transactions.correlate(None)))
        return self._error(message("it no longer fits the ledger. {fault}", fault=fault), self._most_telling(edits))

    def _rows(self, *where: Condition) -> Sequence[Row[Any]]:
        """Newest first."""
        statement = (
            select(table_of(LoggedRow), col(LoggedChange.undone_by), col(LoggedChange.undid))
            .join(LoggedChange, same_budget(LoggedChange.id, LoggedRow.change_id))
            .where(self._change.owns(LoggedChange), col(LoggedChange.version) > self._target.version, *where)
            .order_by(col(LoggedChange.version).desc())
        )
        return self._change.connection.execute(statement).all()

    @staticmethod
    def _most_telling(edits: Sequence[Row[Any]]) -> str | None:
        """An edit that was undone, and the undo of it, are both beside the point while another edit stands."""
        in_force = [row for row in edits if not row.undone_by and not row.undid]
        return next((row.change_id for row in (*in_force, *edits)), None)

    def _bulk_change_of(self, row_id: str) -> str | None:
        rows = (row for model in recorded_models().values() for row in rows_now(self._change, model, [row_id]).values())
        return next((row.get("change_id") for row in rows), None)

    def _error(self, reason: Message, culprit_id: str | None) -> Conflict:
        """The reason names rows by their ids, so people are told only of the change that is in the way."""
        programs = message("The change {id} cannot be undone: {reason}", id=self._target.id, reason=reason)
        people = message("That cannot be undone, because what it touched has changed since.")
        if culprit_id:
            culprit = find_change(self._change, culprit_id)
            actor, summary = actors_of(self._change, [culprit])[0].name, summary_of(culprit)
            in_the_way = message(
                "In the way is {id}, by {actor}: {summary}.", id=culprit.id, actor=actor, summary=summary
            )
            programs = joined([programs, in_the_way, message("Undo that one first.")])
            people = message(
                "That cannot be undone, because {actor} has since made this change: {summary}. Undo that first.",
                actor=actor,
                summary=summary,
            )
        return Conflict(by_reader(programs=programs, people=people))


def rows_that_depend(change: Change, model: Recorded, ids: Collection[str]) -> Iterator[tuple[Recorded, str, str]]:
    """For each of these rows that is referred to: the model and id of a row that does, and its own id."""
    for user in recorded_models().values():
        for name, target in _references(user):
            if target is model:
                columns = table_of(user).columns
                for some in chunks(ids):
                    statement = select(func.min(columns["id"]), columns[name]).group_by(columns[name])
                    found = change.connection.execute(statement.where(change.owns(user), columns[name].in_(some)))
                    yield from ((user, user_id, used_id) for user_id, used_id in found.all())


def dangling_references(change: Change, model: Recorded, rows: Sequence[Fields]) -> Iterator[tuple[Recorded, str]]:
    for name, target in _references(model):
        for ids in chunks({row[name] for row in rows if row.get(name)}):
            yield from ((target, missing) for missing in set(ids) - rows_now(change, target, ids).keys())


def taken_keys(change: Change, model: Recorded, rows: Iterable[Fields]) -> Iterator[str]:
    """The ids of other rows that hold a unique key which one of these rows needs."""
    table = table_of(model)
    keys = [list(one.columns) for one in table.constraints if isinstance(one, UniqueConstraint)]
    for some in chunks(rows if keys else []):
        for columns in keys:
            wanted = {tuple(row[column.name] for column in columns): row["id"] for row in some}
            holders = select(table.c.id, *columns).where(change.owns(model), tuple_(*columns).in_(wanted))
            yield from (row[0] for row in change.connection.execute(holders).all() if wanted[row[1:]] != row[0])


def _references(model: Recorded) -> Iterator[tuple[str, Recorded]]:
    for constraint in table_of(model).foreign_key_constraints:
        if len(constraint.column_keys) == 2:
            yield constraint.column_keys[1], recorded_models()[constraint.referred_table.name]
