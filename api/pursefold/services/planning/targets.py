"""Setting and removing targets."""

from typing import Annotated, Any

from pydantic import Field
from sqlmodel import col

from pursefold.domain.errors import Conflict, InvalidInput, NotFound
from pursefold.domain.months import month_of
from pursefold.domain.targets import LONGEST_REPEAT_MONTHS, Aim, TargetKind
from pursefold.domain.text import quoted
from pursefold.services.budgeting import resolve_envelope
from pursefold.services.categories import OneCategory
from pursefold.services.core.change import Change
from pursefold.services.core.deleting import Deleted
from pursefold.services.core.models import AccountRef, Amount, DayText, PayeeRef, parse_request
from pursefold.services.core.operation import writes
from pursefold.services.core.resolve import find_exact, resolve
from pursefold.services.periods import range_end
from pursefold.services.planning.progress import TargetView, aim_of, aim_view, progress_in, target_view
from pursefold.services.schedules.editing import NewSchedule, ScheduleEdit, create_schedule, update_schedule
from pursefold.services.schedules.views import ScheduleView
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Category
from pursefold.store.tables.targets import Target

Size = Annotated[Amount, Field(gt=0)]


class NewTarget(OneCategory):
    kind: TargetKind
    """monthly budgets amount each month; refill tops up to it; by_date saves it up; schedules covers its bills."""
    amount: Size | None = None
    cap: Size | None = None
    """For monthly: stop when the envelope holds this."""
    due_date: DayText | None = None
    """Needed for by_date. For monthly and refill, its day applies each month."""
    repeat_months: Annotated[int, Field(ge=1, le=LONGEST_REPEAT_MONTHS)] | None = None
    """For by_date; 12 is yearly."""
    pay_from: AccountRef | None = None
    """Also schedules the bill from this account, for by_date or monthly."""
    payee: PayeeRef | None = None
    """Of that bill."""


class TargetSet(TargetView):
    schedule: ScheduleView | None
    """The one that pay_from made or changed."""


@writes
def set_target(change: Change, request: NewTarget) -> TargetSet:
    """Give an envelope a target, in place of any that it has. It moves no money."""
    category, aim = resolve_envelope(change, request.category), _aim_from(change, request)
    schedule = _schedule_the_bill(change, category, aim, request) if request.pay_from or request.payee else None
    columns: dict[str, Any] = vars(aim) | {"kind": aim.kind.value, "amount": aim.amount or None}
    if stored := change.first(Target, col(Target.category_id) == category.id):
        change.update(Target, stored.id, **columns)
    else:
        change.insert(Target(category_id=category.id, **columns))
    summary = f"Set the target of {quoted(category.name)}: {aim_view(change, aim).describe()}"
    change.summary = f"{summary}. {change.summary}" if schedule else summary
    month = change.month(None)
    progress = next(one for one in progress_in(change, month) if one.category.id == category.id)
    return TargetSet(**dict(target_view(change, month, progress)), schedule=schedule)


@writes
def remove_target(change: Change, request: OneCategory) -> Deleted:
    """Remove an envelope's target. Its money and its schedules stay."""
    category = resolve(change, Category, request.category)
    target = change.first(Target, col(Target.category_id) == category.id)
    if target is None:
        raise NotFound(f"{quoted(category.name)} has no target.")
    change.delete(Target, target.id)
    change.summary = f"Removed the target of {quoted(category.name)}: {aim_view(change, aim_of(target)).describe()}"
    return Deleted(id=target.id, summary=change.summary)


def _aim_from(change: Change, request: NewTarget) -> Aim:
    aim = Aim(
        request.kind,
        change.currency.to_minor(request.amount) if request.amount else 0,
        change.currency.to_minor(request.cap) if request.cap else None,
        range_end(change, request.due_date) if request.due_date else None,
        request.repeat_months,
    )
    is_once = aim.kind is TargetKind.BY_DATE and not aim.repeat_months
    if is_once and aim.due_date and month_of(aim.due_date) < change.month(None):
        raise InvalidInput(f"The due_date {aim.due_date} has passed. Give a later one, or repeat_months.")
    return aim


def _schedule_the_bill(change: Change, category: Category, aim: Aim, request: NewTarget) -> ScheduleView:
    """The schedule has the envelope's name, so setting the target again changes it instead of adding another."""
    if not request.pay_from or not aim.due_date or aim.kind is TargetKind.REFILL:
        raise InvalidInput("To schedule the bill too, give pay_from and due_date, with the kind by_date or monthly.")
    months = 1 if aim.kind is TargetKind.MONTHLY else aim.repeat_months
    if months is None:
        frequency, interval = "once", 1
    else:
        frequency, interval = ("monthly", months) if months % 12 else ("yearly", months // 12)
    fields = request.given_values("payee") | {
        "account": request.pay_from,
        "category": category.id,
        "amount": change.money(-aim.amount),
        "recurrence": {"start": aim.due_date, "frequency": frequency, "interval": interval},
    }
    for schedule in find_exact(change, Schedule, category.name):
        if schedule.category_id != category.id:
            raise Conflict(
                f"The schedule {quoted(schedule.name)} is for another category. Rename it, or leave out pay_from."
            )
        edit = fields | {"schedule": schedule.id, "ended": False}
        return update_schedule.within(change, parse_request(ScheduleEdit, edit))
    return create_schedule.within(change, parse_request(NewSchedule, fields | {"name": category.name}))
