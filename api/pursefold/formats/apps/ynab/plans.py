"""YNAB's targets and repeating transactions, as ours."""

import datetime as dt
from decimal import Decimal
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from pursefold.domain import limits
from pursefold.domain.messages import message
from pursefold.domain.money import Currency
from pursefold.domain.recurrence import WEEKDAYS, Frequency, Pattern, Recurrence
from pursefold.domain.targets import LONGEST_REPEAT_MONTHS, TargetKind
from pursefold.formats.apps.ynab.shapes import Category
from pursefold.formats.import_warnings import WarningKind, Warnings, named
from pursefold.formats.records import CALENDAR, BudgetFile, ScheduleRecord, TargetRecord

_FREQUENCIES: dict[str, tuple[Frequency, int]] = {
    "never": ("once", 1),
    "daily": ("daily", 1),
    "weekly": ("weekly", 1),
    "everyOtherWeek": ("weekly", 2),
    "every4Weeks": ("weekly", 4),
    "twiceAMonth": ("monthly", 1),
    "monthly": ("monthly", 1),
    "everyOtherMonth": ("monthly", 2),
    "every3Months": ("monthly", 3),
    "every4Months": ("monthly", 4),
    "twiceAYear": ("monthly", 6),
    "yearly": ("yearly", 1),
    "everyOtherYear": ("yearly", 2),
}
_HALF_A_MONTH = 15
_MONTHLY, _WEEKLY, _YEARLY, _EVERY_OTHER_YEAR = 1, 2, 13, 14


class PlanWarning(WarningKind):
    TARGET_WEEKLY = message(
        "A target for every few weeks, or for a week with no day, became a monthly one of the average month."
    )
    TARGET_REFILL = message("A balance to reach with no date became a target that refills to it.")
    TARGET_LEFT_OUT = message("A target that has no counterpart here is left out.")
    SCHEDULE_LEFT_OUT = message("A scheduled transaction with an unknown account or frequency is left out.")
    SCHEDULE_SPLIT = message("A scheduled split became a schedule for its whole amount, with no category.")
    SCHEDULE_WAITS = message("A schedule does not add transactions automatically until you turn that on.")


class ScheduledTransaction(NamedTuple):
    """A scheduled transaction, with references that are the records' keys."""

    key: str
    account: str
    other_account: str | None
    payee: str | None
    category: str | None
    memo: str | None
    amount: int
    recurrence: Recurrence | None
    is_split: bool


def add_schedule(file: BudgetFile, one: ScheduledTransaction) -> None:
    accounts = {account.key: account for account in file.accounts}
    account, other = accounts.pop(one.account, None), accounts.get(one.other_account or "")
    name = f"Transfer to {other.name}" if other else one.payee or one.memo or "Scheduled"
    if account is None or one.recurrence is None:
        file.warnings.add(PlanWarning.SCHEDULE_LEFT_OUT, named(name))
        return
    file.warnings.add(PlanWarning.SCHEDULE_SPLIT if one.is_split else PlanWarning.SCHEDULE_WAITS, named(name))
    has_category = not (one.is_split or account.off_budget or (other and not other.off_budget))
    file.automation.schedules.append(
        ScheduleRecord(
            key=one.key,
            name=name,
            recurrence=one.recurrence,
            amounts=(one.amount,),
            next_date=one.recurrence.start,
            account=account.key,
            transfer_account=other.key if other else None,
            payee=one.payee,
            category=one.category if has_category else None,
            notes=one.memo or None,
        )
    )


def recurrence_of(repeats: str, start: dt.date, first_day: int) -> Recurrence | None:
    """It starts at the next date, since earlier ones are transactions by now."""
    if repeats not in _FREQUENCIES:
        return None
    frequency, interval = _FREQUENCIES[repeats]
    # The 31st is the 28th in February, and the 31st again after it.
    day = first_day if start + relativedelta(day=first_day) == start else start.day
    days = [day] if frequency == "monthly" and day != start.day else []
    if repeats == "twiceAMonth":
        if first_day <= _HALF_A_MONTH and start + relativedelta(day=first_day + _HALF_A_MONTH) == start:
            day = first_day
        days = [day, day - _HALF_A_MONTH if day > _HALF_A_MONTH else day + _HALF_A_MONTH]
    return Recurrence(start, frequency, interval, tuple(map(Pattern, sorted(days))))


def target_of(
    category: Category, is_for_card: bool, currency: Currency, today: dt.date, warnings: Warnings
) -> TargetRecord | None:
    target = (_payoff(category) if is_for_card else None) or _target(category, currency, today, warnings)
    if target and category.goal_snoozed_at and limits.FIRST_DAY <= category.goal_snoozed_at.date() <= limits.LAST_DAY:
        target.snoozed_month = CALENDAR.month_of(category.goal_snoozed_at.date())
    return target


def _payoff(category: Category) -> TargetRecord | None:
    """A card's payment category holds its debt here, so paying the card off is bringing that to zero."""
    due = category.goal_target_date or category.goal_target_month
    if category.goal_type == "TBD" and due:
        return TargetRecord(category.id, TargetKind.PAYOFF, due_date=due)
    if category.goal_type == "MF" and (category.goal_target or 0) > 0:
        return TargetRecord(category.id, TargetKind.PAYOFF, Decimal(category.goal_target or 0).scaleb(-3))
    return None


def _target(category: Category, currency: Currency, today: dt.date, warnings: Warnings) -> TargetRecord | None:
    amount = Decimal(category.goal_target or 0).scaleb(-3)
    due = category.goal_target_date or category.goal_target_month
    cadence, every = category.goal_cadence or 0, max(category.goal_cadence_frequency or 1, 1)
    months = _months_between_dues(cadence, every)
    sets_aside = category.goal_type != "NEED" or category.goal_needs_whole_amount is not False
    each_month = TargetKind.MONTHLY if sets_aside else TargetKind.REFILL
    if amount > 0 and category.goal_type == "NEED" and cadence == _WEEKLY:
        if every == 1 and category.goal_day is not None and 0 <= category.goal_day < len(WEEKDAYS):
            weekday = WEEKDAYS[category.goal_day - 1]  # YNAB counts from Sunday.
            kind = TargetKind.WEEKLY if sets_aside else TargetKind.REFILL
            return TargetRecord(category.id, kind, amount, weekdays=(weekday,))
        warnings.add(PlanWarning.TARGET_WEEKLY, named(category.name))
        return TargetRecord(category.id, each_month, round(amount * 52 / 12 / every, currency.exponent))
    if amount > 0 and (category.goal_type in ("MF", "DEBT") or (category.goal_type == "NEED" and months == 1)):
        day = category.goal_day if category.goal_day in range(1, 32) else None
        return TargetRecord(category.id, each_month, amount, due_date=dt.date(today.year, 1, day) if day else None)
    if amount > 0 and category.goal_type in ("NEED", "TB", "TBD") and due and months <= LONGEST_REPEAT_MONTHS:
        return TargetRecord(category.id, TargetKind.BY_DATE, amount, due_date=due, repeat_months=months or None)
    if amount > 0 and category.goal_type in ("NEED", "TB") and not months:
        warnings.add(PlanWarning.TARGET_REFILL, named(category.name))
        return TargetRecord(category.id, TargetKind.REFILL, amount)
    warnings.add(PlanWarning.TARGET_LEFT_OUT, named(category.name))
    return None


def _months_between_dues(cadence: int, every: int) -> int:
    """The cadences 3 to 12 stand for 2 to 11 months."""
    if _WEEKLY < cadence < _YEARLY:
        return cadence - 1
    return {_MONTHLY: every, _YEARLY: 12 * every, _EVERY_OTHER_YEAR: 24}.get(cadence, 0)
