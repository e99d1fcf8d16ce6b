"""Reading schedules, and the dates on which they fall due."""

import datetime as dt
from collections.abc import Sequence
from heapq import merge
from itertools import islice, repeat
from typing import Annotated, Literal

from pydantic import Field

from pursefold.core.context import Context
from pursefold.core.models import DayText, Money, NoInput, Page, PageSize, RefersTo, Request, Result
from pursefold.core.operation import reads
from pursefold.core.resolve import resolve
from pursefold.domain import limits
from pursefold.domain.messages import Message, message
from pursefold.domain.occurrences import Occurrences, OpenState, State, open_state
from pursefold.ledger.in_currency import InCurrency, currency_fields
from pursefold.ledger.periods import range_end, range_start, require_in_order
from pursefold.ledger.rates import can_be_booked, worth_of
from pursefold.ledger.recurrences import RecurrenceView, recurrence_view
from pursefold.ledger.schedules import occurrences_of_all
from pursefold.rules.views import names_of
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Account

ScheduleRef = Annotated[str, RefersTo(Schedule)]

_DEFAULT_RANGE = dt.timedelta(days=30)
_AS_STORED = (
    "id",
    "name",
    "account_id",
    "payee_id",
    "transfer_account_id",
    "category_id",
    "notes",
    "exact_date",
    "ended",
)


class DateView(Result):
    due_date: dt.date
    state: State
    transaction_id: str | None
    """What paid it."""


class ScheduleView(InCurrency):
    id: str
    name: str
    account: str | None
    account_id: str | None
    payee: str | None
    """For a transfer, the other account."""
    payee_id: str | None
    transfer_account_id: str | None
    category: str | None
    category_id: str | None
    notes: str | None
    amount: Money
    min_amount: Money
    """With max_amount, the range in which a real transaction matches."""
    max_amount: Money
    recurrence: RecurrenceView
    exact_date: bool
    auto_post: bool
    ended: bool
    state: OpenState | Literal["completed"]
    """Of next_date."""
    next_date: dt.date | None
    """The earliest that is neither paid nor skipped, so it may lie in the past."""
    missed: int
    """How many dates; counted up to 1,000."""
    last: DateView | None
    """The latest date that has passed or been paid."""
    warning: Message | None
    """Why it cannot post."""
    missing_rate: Message | None
    """What waits for a rate."""


class DueView(DateView, InCurrency):
    schedule: str
    schedule_id: str
    amount: Money


class OneSchedule(Request):
    schedule: ScheduleRef


class DueQuery(Request):
    schedule: ScheduleRef | None = None
    start_date: DayText | None = None
    """Today by default."""
    end_date: DayText | None = None
    """30 days after the start by default."""
    limit: PageSize = 100
    cursor: Annotated[str, Field(pattern="^[0-9]{1,5}$")] | None = None


@reads
def list_schedules(context: Context, request: NoInput) -> Page[ScheduleView]:
    """Bills and income that repeat, each with its amount, its next date, and any date that was missed."""
    views = schedule_views(context, list(context.by_id(Schedule).values()))
    return Page(items=sorted(views, key=lambda view: view.next_date or dt.date.max))


@reads
def get_schedule(context: Context, request: OneSchedule) -> ScheduleView:
    """One schedule."""
    return schedule_view(context, resolve(context, Schedule, request.schedule).id)


@reads
def list_due_dates(context: Context, request: DueQuery) -> Page[DueView]:
    """Each date on which a schedule falls due in a range, with its state."""
    first = range_start(context, request.start_date) if request.start_date else context.today
    last = range_end(context, request.end_date) if request.end_date else first + _DEFAULT_RANGE
    require_in_order(first, last)
    schedules = (
        [resolve(context, Schedule, request.schedule)] if request.schedule else [*context.by_id(Schedule).values()]
    )
    occurrences = occurrences_of_all(context, schedules)
    in_order = merge(*(zip(one.dates(first, last), repeat(place)) for place, one in enumerate(occurrences)))
    start = int(request.cursor or 0)
    found = list(islice(in_order, start, start + request.limit + 1))
    items = [
        DueView(
            **_date_view(context, occurrences[place], due).model_dump(),
            schedule=schedules[place].name,
            schedule_id=schedules[place].id,
            amount=context.currency_of(schedules[place].account_id).to_major(schedules[place].amount),
            **currency_fields(context, context.currency_of(schedules[place].account_id)),
        )
        for due, place in found[: request.limit]
    ]
    return Page(items=items, next_cursor=str(start + request.limit) if len(found) > len(items) else None)


def dates_around_today(context: Context, schedule_id: str, each_way: int) -> list[DateView]:
    """The latest that have passed or been paid, and the next."""
    (occurrences,) = occurrences_of_all(context, [context.get(Schedule, schedule_id)])
    known = {
        *occurrences.paid,
        *occurrences.dates(last=context.today),
        *islice(occurrences.dates(context.today), each_way),
    }
    passed, upcoming = ([due for due in sorted(known) if (due < context.today) is side] for side in (True, False))
    return [_date_view(context, occurrences, due) for due in passed[-each_way:] + upcoming[:each_way]]


def schedule_view(context: Context, schedule_id: str) -> ScheduleView:
    return schedule_views(context, [context.get(Schedule, schedule_id)])[0]


def schedule_views(context: Context, schedules: Sequence[Schedule]) -> list[ScheduleView]:
    named = [(one.account_id, one.transfer_account_id, one.payee_id, one.category_id) for one in schedules]
    names = names_of(context, {id_ for ids in named for id_ in ids if id_})

    def view(schedule: Schedule, occurrences: Occurrences) -> ScheduleView:
        next_date = next(occurrences.open_dates(), None)
        missed = occurrences.open_dates(next_date or context.today, context.today - dt.timedelta(days=1))
        last = occurrences.last_date(context.today)
        currency = context.currency_of(schedule.account_id)
        return ScheduleView(
            **currency_fields(context, currency),
            **{name: getattr(schedule, name) for name in _AS_STORED},
            amount=currency.to_major(schedule.amount),
            min_amount=currency.to_major(schedule.min_amount),
            max_amount=currency.to_major(schedule.max_amount),
            account=names.get(schedule.account_id or ""),
            payee=names.get(schedule.transfer_account_id or schedule.payee_id or ""),
            category=names.get(schedule.category_id or ""),
            recurrence=recurrence_view(schedule.recurrence),
            auto_post=schedule.posts_from is not None,
            state=open_state(next_date, context.today) if next_date else "completed",
            next_date=next_date,
            missed=len(list(islice(missed, limits.ITEMS_PER_PAGE))),
            last=_date_view(context, occurrences, last) if last else None,
            warning=posting_obstacle(context, schedule) if next_date else None,
            missing_rate=_missing_rate(context, schedule, occurrences) if next_date else None,
        )

    return list(map(view, schedules, occurrences_of_all(context, schedules)))


def posting_obstacle(context: Context, schedule: Schedule) -> Message | None:
    if schedule.account_id is None:
        return message("It has no account. Give it one.")
    for account_id in filter(None, (schedule.account_id, schedule.transfer_account_id)):
        if (account := context.by_id(Account)[account_id]).closed:
            return message(
                "The account {name:q} is closed. Reopen it, or give the schedule another.", name=account.name
            )
    return None


def _missing_rate(context: Context, schedule: Schedule, occurrences: Occurrences) -> Message | None:
    sides = filter(None, (schedule.account_id, schedule.transfer_account_id))
    for currency in filter(None, map(context.foreign_accounts.get, sides)):
        to_post = occurrences.open_dates(schedule.posts_from, context.today) if schedule.posts_from else ()
        if due := next((due for due in to_post if not can_be_booked(context, currency, due)), None):
            return message("It waits for a rate for {code} on {due}, and is added then.", code=currency.code, due=due)
    if worth_of(context, schedule.account_id, schedule.amount) is None:
        code = context.currency_of(schedule.account_id).code
        return message("There is no rate for {code} yet, so totals and envelopes leave it out.", code=code)
    return None


def _date_view(context: Context, occurrences: Occurrences, due: dt.date) -> DateView:
    return DateView(
        due_date=due, state=occurrences.state_of(due, context.today), transaction_id=occurrences.paid.get(due)
    )
