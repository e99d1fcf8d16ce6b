"""What would become of each incoming row. A preview shows the plan, and an import carries the same one out."""

import datetime as dt
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from pursefold.domain import limits
from pursefold.domain.approximate import NEAR_DAYS
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.ids import looks_like_id
from pursefold.domain.matching import Days, Incoming, Known, Match, match, superseded
from pursefold.domain.rules.rows import Facts, Row
from pursefold.domain.text import name_key, quoted
from pursefold.domain.timetables import Timetable
from pursefold.services.core.context import Context
from pursefold.services.payee_aliases import payees_by_key
from pursefold.services.rules.applying import Automation, facts_of
from pursefold.services.schedules.stored import timetable_of
from pursefold.services.statements.known import Holdings, holdings_around
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account


@dataclass(slots=True)
class Addition:
    row: Row  # as the rules left it
    due_date: dt.date | None = None
    replaces: Known | None = None  # a transaction that was deleted


@dataclass(frozen=True)
class Plan:
    """The mappings go by a row's place in `rows`, and each place is in one of them."""

    account_id: str
    source: str
    rows: list[Incoming]
    holdings: Holdings
    facts: Facts
    added: dict[int, Addition]
    matched: dict[int, Match]
    skipped: dict[int, str]  # with the reason
    vanished: list[Known]  # pending rows that the source no longer lists


def plan_for(
    context: Context,
    account_id: str,
    incoming: Iterable[Incoming],
    source: str,
    covers: Days | None = None,
    *,
    restore_deleted: bool = False,
    keep_apart: Collection[int] = (),
) -> Plan:
    """`keep_apart` has the places of rows whose match, if it is doubtful, a person has turned down."""
    account = context.get(Account, account_id)
    if account.closed:
        raise Conflict(f"The account {quoted(account.name)} is closed. Reopen it first, or name another.")
    rows = [_fitted(context, row) for row in incoming]
    days = [*(row.date for row in rows), *(covers or ())] or [context.today]
    holdings = holdings_around(context, account_id, source, (min(days), max(days)))
    found = {
        place: one
        for place, one in match(rows, holdings.known, covers).items()
        if not (one.doubtful and place in keep_apart)
    }
    matched = {place: one for place, one in found.items() if one.known.transaction_id in holdings.stored}
    skipped = dict.fromkeys(superseded(rows), "It is booked by now")
    if not restore_deleted:
        skipped |= dict.fromkeys(found.keys() - matched.keys(), "It was deleted earlier")

    new = {place: row for place, row in enumerate(rows) if place not in matched and place not in skipped}
    added = {}
    for place, addition in zip(new, _Filing(context, account_id).file(list(new.values())), strict=True):
        if addition.row.deleted:
            skipped[place] = "A rule deletes it"
        else:
            added[place] = addition
            addition.replaces = found[place].known if place in found else None
    listed = {one.known for one in found.values()}
    vanished = [
        known
        for known in holdings.known
        if known.pending and covers and covers[0] <= known.date <= covers[1] and known not in listed
    ]
    return Plan(account_id, source, rows, holdings, facts_of(context), added, matched, skipped, vanished)


class _Filing:
    """Puts new rows through the rules and schedules, and lets no two of them pay the same date."""

    def __init__(self, context: Context, account_id: str) -> None:
        self._context, self._account_id = context, account_id
        self._automation = Automation(context)
        self._timetables: dict[str, tuple[Timetable, dict[dt.date, str]]] = {}

    def file(self, rows: Sequence[Incoming]) -> Iterable[Addition]:
        payees = payees_by_key(self._context, (_payee_name(row.payee) for row in rows if row.payee))
        for row in rows:
            name = _payee_name(row.payee) if row.payee else None
            payee_id, name = payees.get(name_key(name or ""), (None, name))
            addition = Addition(self._completed(row, payee_id, name))
            if addition.row.schedule and not addition.row.deleted and not self._pay(addition):
                addition = Addition(self._completed(row, payee_id, name, fixed=["schedule"]))
            yield addition

    def _completed(self, one: Incoming, payee_id: str | None, name: str | None, fixed: Collection[str] = ()) -> Row:
        row = Row(self._account_id, one.date, one.amount, payee_id, name, one.payee, None, one.notes, not one.pending)
        row.fixed = fixed
        self._automation.complete(row)
        return row

    def _pay(self, addition: Addition) -> bool:
        """False if an earlier one of these rows has just paid the date that it is near."""
        schedule_id, day = str(addition.row.schedule), addition.row.date
        if schedule_id not in self._timetables:
            timetable = timetable_of(self._context, self._context.get(Schedule, schedule_id))
            paid = dict(timetable.paid)
            self._timetables[schedule_id] = (replace(timetable, paid=paid), paid)
        timetable, paid = self._timetables[schedule_id]
        if any(paid.get(due) == "" for due in timetable.recurrence.near(day, NEAR_DAYS)[:1]):
            return False
        if due := timetable.date_paid_on(day):
            addition.due_date, paid[due] = due, ""  # The transaction has no id yet.
        return True


def _fitted(context: Context, row: Incoming) -> Incoming:
    """Texts give way to a budget's limits. Dates and amounts never do."""
    if not limits.FIRST_DAY <= row.date <= limits.LAST_DAY:
        raise InvalidInput(f"The date {row.date} is outside {limits.FIRST_DAY.year} to {limits.LAST_DAY.year}.")
    if abs(row.amount) >= limits.AMOUNT_MINOR_UNITS:
        context.currency.bounded(row.amount)
    payee = " ".join((_storable(row.payee) or "").split()) or None
    return Incoming(row.date, row.amount, payee, _storable(row.notes), _storable(row.bank_id, 400), row.pending)


def _storable(text: str | None, length: int = limits.NOTE_CHARACTERS) -> str | None:
    if not text:
        return None
    return text[:length].replace("\0", "").encode(errors="replace").decode().strip() or None


def _payee_name(text: str) -> str:
    name = text[: limits.NAME_CHARACTERS].rstrip()
    return f"({name})" if looks_like_id(name) or not name_key(name) else name
