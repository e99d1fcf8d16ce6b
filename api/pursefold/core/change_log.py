"""Finding logged changes, and reading their rows back as edits."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from sqlalchemy import Date, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.guards import Fields
from pursefold.core.models import RefersTo
from pursefold.domain.errors import NotFound
from pursefold.domain.messages import Message, by_reader, message, verbatim
from pursefold.store.sql import chunks
from pursefold.store.tables.base import LedgerRow, NamedRow, ledger_models, table_of
from pursefold.store.tables.ledger import Payee, Tag
from pursefold.store.tables.log import LoggedChange
from pursefold.store.tables.people import Budget

ChangeRef = Annotated[str, RefersTo(LoggedChange)]
Recorded = type[LedgerRow | Budget]

MADE_BY_NAMING: tuple[type[NamedRow], ...] = (Payee, Tag)


@dataclass
class Written:
    """What a change did to one table, by row id."""

    inserted: dict[str, Fields] = field(default_factory=dict)
    updated: dict[str, tuple[Fields, Fields]] = field(default_factory=dict)  # before and after
    deleted: dict[str, Fields] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        return [*self.inserted, *self.updated, *self.deleted]


@cache
def recorded_models() -> dict[str, Recorded]:
    """By table name."""
    models: list[Recorded] = [Budget, *ledger_models()]
    return {table_of(model).name: model for model in models}


def bookkeeping_tables() -> list[str]:
    return [name for name, model in recorded_models().items() if getattr(model, "is_bookkeeping", False)]


def find_change(context: Context, change_id: str) -> LoggedChange:
    found = context.first(LoggedChange, col(LoggedChange.id) == change_id)
    if found is None:
        raise NotFound(
            by_reader(
                programs=message("There is no change {id:q}. Take the id from the activity.", id=change_id),
                people=message("That change is not in the activity."),
            )
        )
    return found


def partial_undos(context: Context, after_version: int) -> list[tuple[str, dict[str, list[str]]]]:
    """The id and `undid_in_part` of each that still stands, oldest first."""
    standing = (col(LoggedChange.undid_in_part).is_not(None), col(LoggedChange.undone_by).is_(None))
    later = col(LoggedChange.version) > after_version
    found = context.all(LoggedChange, later, *standing, order_by=[col(LoggedChange.version)])
    return [(one.id, one.undid_in_part or {}) for one in found]


def summary_of(stored: Any) -> Message:
    """Of a logged change or a proposal. Release 0.1.0 kept only the English."""
    return Message.from_json(stored.message) if stored.message else verbatim(stored.summary)


def as_stored(model: Recorded, logged: Fields | None) -> Fields | None:
    """The log holds JSON, in which a date is text."""
    if logged is None:
        return None
    dates = _date_columns(model).intersection(logged)
    return {**logged, **{name: date.fromisoformat(logged[name]) for name in dates if logged[name]}}


def with_defaults(model: Recorded, row: Fields) -> Fields:
    """A whole row that an earlier release logged lacks the columns that were added since."""
    missing = model.model_fields.keys() - row.keys()
    return {**row, **{name: model.model_fields[name].get_default(call_default_factory=True) for name in missing}}


def rows_now(context: Context, model: Recorded, ids: Iterable[str]) -> dict[str, Fields]:
    table = table_of(model)
    return {
        row.id: row._asdict()
        for some in chunks(ids)
        for row in context.connection.execute(select(table).where(context.owns(model), table.c.id.in_(some)))
    }


def start_of(context: Context, day: date) -> datetime:
    return datetime.combine(day, time.min, ZoneInfo(context.budget.time_zone))


def noun_of(model: Any) -> str:
    """'budgeted amount' for the table budgeted_amounts."""
    words = table_of(model).name.replace("_", " ")
    return str(getattr(model, "noun", words.removesuffix("es" if words.endswith("ches") else "s")))


@cache
def _date_columns(model: Recorded) -> frozenset[str]:
    return frozenset(column.name for column in table_of(model).columns if isinstance(column.type, Date))
