"""How each category stands in a month, beyond its three figures: what it needs, and what it might be given."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pursefold.budgeting.funding import average_spent, months_to_average
from pursefold.budgeting.months import EnvelopeView, OneMonth, month_view
from pursefold.budgeting.target_progress import TargetView, list_targets
from pursefold.core.context import Context
from pursefold.domain.errors import InvalidInput
from pursefold.domain.funding import short_of_bills
from pursefold.domain.months import Month, add_months
from pursefold.domain.targets import TargetKind
from pursefold.ledger.flows import categorized_by_month
from pursefold.ledger.months import history_of, month_figures
from pursefold.schedules.bills import BillView, bills_to_meet, is_within_reach, kept_for_bills
from pursefold.store.tables.ledger import Category

_AVERAGED_MONTHS = (3, 12)

Need = Literal["overspent", "short of bills", "short of target"]


@dataclass(frozen=True)
class CategoryStatus:
    figures: EnvelopeView
    group_id: str
    income: bool
    hidden: bool  # itself, or by its group
    pinned: bool
    notes: str | None
    target: TargetView | None
    bills: list[BillView]  # unpaid, and due by the month's end or, in this month, within 30 days
    short_of_bills: Decimal  # of the month's own, since a later month may yet budget for its bills
    kept_for_bills: Decimal
    budgeted_last_month: Decimal
    averages: dict[int, Decimal]  # of spending, by the number of months behind each

    @property
    def available(self) -> Decimal:
        return (self.figures.balance or 0) - self.kept_for_bills

    @property
    def share_left(self) -> Decimal:
        """Of what it had to spend this month."""
        balance = self.figures.balance or Decimal(0)
        return balance / max(balance - self.figures.spent, balance) if balance > 0 else Decimal(0)

    @property
    def need(self) -> Need | None:
        """The most pressing one."""
        if self.income:
            return None
        if self.figures.needs_covering:
            return "overspent"
        if self.target and self.target.short_by:
            return "short of target"
        return "short of bills" if self.short_of_bills else None

    @property
    def progress(self) -> Decimal | None:
        """The share of its target that is met. Spending what was saved takes nothing from it."""
        target = self.target
        if target is None or target.state not in ("short", "funded"):
            return None
        if target.kind is TargetKind.BY_DATE and target.amount:
            return (target.balance - self.figures.spent) / target.amount
        return target.budgeted / target.asks if target.asks else Decimal(1)


def statuses_in(context: Context, month: Month) -> dict[str, CategoryStatus]:
    """By category id, in the budget's order."""
    return context.cached(("statuses", month, context.today), lambda: _statuses_in(context, month))


def able_to_give(statuses: dict[str, CategoryStatus], amount: Decimal) -> list[CategoryStatus]:
    """The envelopes that have this much beyond their bills: first those with no target to slip, then the fullest."""
    able = [one for one in statuses.values() if not one.income and one.available >= amount]
    return sorted(able, key=lambda one: (one.hidden, one.target is not None, -one.available))


def _statuses_in(context: Context, month: Month) -> dict[str, CategoryStatus]:
    history, categories, last_month = history_of(context), context.by_id(Category), add_months(month, -1)
    spent = categorized_by_month(context)
    figures, targets, upcoming = month_figures(context, month), _targets(context, month), bills_to_meet(context, month)
    due, last_day = Counter[str | None](), context.calendar.last_day(month)
    kept = kept_for_bills(context, month, upcoming)
    bills: dict[str | None, list[BillView]] = defaultdict(list)
    for bill in upcoming:
        bills[bill.schedule.category_id].append(bill.view(context))
        due[bill.schedule.category_id] -= bill.amount if bill.due <= last_day else 0
    windows: dict[int, list[Month]] = {}
    with suppress(InvalidInput):  # No month is over yet.
        windows = {len(one): one for one in (months_to_average(context, last_month, n) for n in _AVERAGED_MONTHS)}
    return {
        one.id: CategoryStatus(
            figures=one,
            group_id=group.id,
            income=group.income,
            hidden=one.hidden or group.hidden,
            pinned=categories[one.id].pinned,
            notes=categories[one.id].notes,
            target=targets.get(one.id),
            bills=bills[one.id],
            short_of_bills=context.money(
                short_of_bills(
                    due[one.id], figures.balances.get(one.id, 0), figures.budgeted.get(one.id, 0), one.carryover
                )
            ),
            kept_for_bills=context.money(kept[one.id]),
            budgeted_last_month=context.money(history.budgeted.get(last_month, {}).get(one.id, 0)),
            averages={
                count: context.money(average_spent(spent, months, one.id, group.income))
                for count, months in windows.items()
            },
        )
        for group in month_view(context, month).groups
        for one in group.categories
    }


def _targets(context: Context, month: Month) -> dict[str, TargetView]:
    if not is_within_reach(context, month):
        return {}
    return {one.category_id: one for one in list_targets.within(context, OneMonth(month=month)).items}
