"""Settling a schedule's dates: by posting, by linking a transaction, or by skipping."""

import datetime as dt

from sqlmodel import col

from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.text import quoted
from pursefold.services.core.change import Change
from pursefold.services.core.context import Context
from pursefold.services.core.models import Amount, DayText
from pursefold.services.core.operation import writes
from pursefold.services.core.resolve import resolve
from pursefold.services.rules.applying import complete_entry, facts_of
from pursefold.services.schedules.matching import either_side_takes_category
from pursefold.services.schedules.stored import timetable_of
from pursefold.services.schedules.views import OneSchedule, ScheduleRef, ScheduleView, posting_obstacle, schedule_view
from pursefold.services.transactions.drafts import Draft, DraftLine, drafts_of, load_draft
from pursefold.services.transactions.duplicates import require_new
from pursefold.services.transactions.saving import save
from pursefold.services.transactions.search import OneTransaction
from pursefold.services.transactions.views import TransactionView, transaction_view, transaction_views
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Transaction

_LIKELY_WITHIN = dt.timedelta(days=10)
_MOST_LIKELY = 3


class OneDate(OneSchedule):
    due_date: DayText | None = None
    """Which of its dates; the earliest open one by default."""


class Skip(OneDate):
    all_missed: bool = False
    """Skip every missed date, in place of due_date."""


class Posting(OneDate):
    date: DayText | None = None
    """Of the transaction; the due date by default."""
    amount: Amount | None = None
    """If it differs this time."""
    allow_duplicate: bool = False


class Link(OneTransaction):
    schedule: ScheduleRef | None
    """Null unlinks it."""
    due_date: DayText | None = None
    """The date that it pays; by default the nearest, or else the last missed."""


@writes
def skip_schedule(change: Change, request: Skip) -> ScheduleView:
    """Let one of a schedule's dates, or all its missed ones, pass unpaid."""
    schedule = resolve(change, Schedule, request.schedule)
    if request.all_missed and request.due_date:
        raise InvalidInput("Give either due_date or all_missed, not both.")
    if request.all_missed:
        change.update(Schedule, schedule.id, open_from=max(change.today, schedule.open_from))
    else:
        due = _open_date(change, schedule, request.due_date).isoformat()
        change.update(Schedule, schedule.id, skipped=sorted([*schedule.skipped, due]))
    change.summary = f"Skipped {'the missed dates' if request.all_missed else due} of {quoted(schedule.name)}"
    return schedule_view(change, schedule.id)


@writes
def post_schedule(change: Change, request: Posting) -> TransactionView:
    """Add the transaction for one of a schedule's dates, uncleared."""
    schedule = resolve(change, Schedule, request.schedule)
    if obstacle := posting_obstacle(change, schedule):
        raise Conflict(f"The schedule {quoted(schedule.name)} cannot post. {obstacle}")
    due = _open_date(change, schedule, request.due_date)
    day = due if request.date is None else change.day(request.date)
    amount = schedule.amount if request.amount is None else change.currency.to_minor(request.amount)
    draft = payment_draft(change, schedule, due, day, amount)
    require_new(change, draft, request.allow_duplicate)
    view = transaction_view(change, save(change, draft))
    change.summary = f"Posted {due} of {quoted(schedule.name)}: {view.describe()}"
    return view


@writes
def link_schedule(change: Change, request: Link) -> TransactionView:
    """Say which schedule a transaction pays, for one that did not match by itself."""
    draft = load_draft(change, request.transaction_id)
    transaction_id = str(draft.id)
    change.update(Transaction, transaction_id, schedule_id=None, due_date=None)
    if request.schedule:
        schedule = resolve(change, Schedule, request.schedule)
        due = _open_date(change, schedule, request.due_date) if request.due_date else None
        due = due or timetable_of(change, schedule).date_paid_on(draft.date)
        change.update(Transaction, transaction_id, schedule_id=schedule.id, due_date=due)
    view = transaction_view(change, transaction_id)
    change.summary = f"Linked {view.describe()} to {quoted(view.schedule) if view.schedule else 'no schedule'}"
    return view


def likely_payments(context: Context, schedule: ScheduleView) -> list[TransactionView]:
    """Rows near its next date that have its payee or its amount, yet did not match, as after a rise in price."""
    if schedule.next_date is None:
        return []
    alike = col(Transaction.amount) == context.currency.to_minor(schedule.amount)
    rows = context.all(
        Transaction,
        col(Transaction.account_id) == schedule.account_id,
        col(Transaction.date).between(schedule.next_date - _LIKELY_WITHIN, schedule.next_date + _LIKELY_WITHIN),
        col(Transaction.schedule_id).is_(None),
        alike | (col(Transaction.payee_id) == schedule.payee_id) if schedule.payee_id else alike,
        order_by=[col(Transaction.date).desc(), col(Transaction.position).desc()],
        limit=_MOST_LIKELY,
    )
    return transaction_views(context, drafts_of(context, rows))


def payment_draft(change: Change, schedule: Schedule, due: dt.date, day: dt.date, amount: int) -> Draft:
    """Of a schedule that has an account. Rules fill in what it leaves open."""
    account_id, other_account_id = str(schedule.account_id), schedule.transfer_account_id
    has_category = either_side_takes_category(account_id, other_account_id, facts_of(change))
    line = DraftLine(amount, schedule.category_id if has_category else None, transfer_account_id=other_account_id)
    draft = Draft(account_id, day, [line], schedule.payee_id, schedule.notes, schedule_id=schedule.id, due_date=due)
    complete_entry(change, draft, ["date"])
    return draft


def _open_date(change: Change, schedule: Schedule, text: str | None) -> dt.date:
    timetable, name = timetable_of(change, schedule), quoted(schedule.name)
    earliest = next(timetable.open_dates(), None)
    if earliest is None:
        raise Conflict(f"The schedule {name} is completed: none of its dates is open.")
    due = earliest if text is None else change.day(text)
    if due in timetable.paid:
        raise Conflict(f"{due} of the schedule {name} is paid already, by {timetable.paid[due]}.")
    if not any(timetable.open_dates(due, due)):
        raise InvalidInput(f"{due} is not an open date of the schedule {name}. The earliest is {earliest}.")
    return due
