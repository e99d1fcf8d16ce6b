"""A target and the bill that it made are one plan. This is what they share, and how the target follows the bill."""

import datetime as dt

from sqlmodel import col

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.domain.messages import NOTHING, Message, message
from pursefold.domain.recurrence import Frequency, Recurrence
from pursefold.domain.targets import LONGEST_REPEAT_MONTHS, TargetKind, TargetTerms
from pursefold.ledger.targets import terms_columns, terms_of
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Category, Group
from pursefold.store.tables.targets import Target

KINDS_WITH_A_BILL = (TargetKind.MONTHLY, TargetKind.BY_DATE)


def bill_of(context: Context, target: Target) -> Schedule | None:
    return next((one for one in context.by_id(Schedule).values() if _is_bill_of(context, target, one)), None)


def frequency_of(terms: TargetTerms) -> tuple[Frequency, int]:
    """The frequency and the interval of its bill."""
    months = 1 if terms.kind is TargetKind.MONTHLY else terms.repeat_months
    if months is None:
        return "once", 1
    return ("monthly", months) if months % 12 else ("yearly", months // 12)


def has_dates_of(terms: TargetTerms, bill: Schedule) -> bool:
    described = _terms_for(bill, terms)
    if described is None or (described.kind, described.repeat_months) != (terms.kind, terms.repeat_months):
        return False
    if terms.kind is TargetKind.MONTHLY:
        return terms.due_date is None or terms.due_date.day == _start_of(bill).day
    return terms.due_date == _start_of(bill)


def follow_bill(change: Change, before: Schedule, after: Schedule | None) -> Message:
    """Call it when a schedule has changed or, with no `after`, is about to go. Returns what it did, as a clause."""
    target = change.first(Target, col(Target.category_id) == before.category_id)
    if target is None or not _is_bill_of(change, target, before):
        return NOTHING
    category = change.get(Category, target.category_id).name
    if after is None or after.ended or not _can_go_to(change, target, after.category_id):
        change.delete(Target, target.id)
        return message("removing the target of {category:q}", category=category)
    old = terms_of(target)
    new = old if _agrees(old, after) else _terms_for(after, old)
    if after.account_id in change.foreign_accounts:  # Its cost moves with the rate.
        new = None
    # What no other kind of target can describe, this one covers by itself.
    columns = terms_columns(new or TargetTerms(TargetKind.SCHEDULES))
    change.update(Target, target.id, **columns, category_id=after.category_id, schedule_id=after.id if new else None)
    if (new, after.category_id) == (old, target.category_id):
        return NOTHING
    return message("changing the target of {category:q} to match", category=category)


def _is_bill_of(context: Context, target: Target, schedule: Schedule) -> bool:
    """With no link stored, it is the schedule that has the envelope's name and says just what the target says."""
    if target.schedule_id:
        return schedule.id == target.schedule_id
    if schedule.ended or schedule.category_id != target.category_id or not target.due_date:
        return False
    if schedule.account_id in context.foreign_accounts:
        return False
    return schedule.key == context.by_id(Category)[target.category_id].key and _agrees(terms_of(target), schedule)


def _agrees(terms: TargetTerms, bill: Schedule) -> bool:
    return terms.amount == -bill.amount and has_dates_of(terms, bill)


def _terms_for(bill: Schedule, old: TargetTerms) -> TargetTerms | None:
    """None for a bill that no amount, date and number of months describe."""
    recurrence = Recurrence.from_json(bill.recurrence)
    months = {"once": 0, "monthly": recurrence.interval, "yearly": 12 * recurrence.interval}.get(recurrence.frequency)
    is_plain = not (recurrence.patterns or recurrence.until or recurrence.count)
    if months is None or months > LONGEST_REPEAT_MONTHS or not is_plain or bill.amount >= 0:
        return None
    if months == 1 and old.kind is TargetKind.MONTHLY:
        return TargetTerms(TargetKind.MONTHLY, -bill.amount, old.cap, recurrence.start)
    return TargetTerms(TargetKind.BY_DATE, -bill.amount, None, recurrence.start, months or None)


def _start_of(bill: Schedule) -> dt.date:
    return Recurrence.from_json(bill.recurrence).start


def _can_go_to(change: Change, target: Target, category_id: str | None) -> bool:
    """Only an envelope has a target, and only one."""
    if category_id is None or change.get(Group, change.get(Category, category_id).group_id).income:
        return False
    return category_id == target.category_id or not change.first(Target, col(Target.category_id) == category_id)
