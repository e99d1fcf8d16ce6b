"""How each target stands in a month."""

import datetime as dt
from decimal import Decimal
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from pursefold.budgeting.months import LeftToBudget, OneMonth, left_to_budget
from pursefold.core.context import Context
from pursefold.core.models import Money
from pursefold.core.operation import reads
from pursefold.domain.envelopes import Mode
from pursefold.domain.months import CALENDAR_MONTHS, Month, add_months
from pursefold.domain.targets import Ask, EnvelopeMonth, TargetKind, TargetTerms, ask_of
from pursefold.ledger.months import by_group, history_of, month_figures
from pursefold.ledger.starting_lines import starting_by_category
from pursefold.ledger.targets import TargetTermsView, snoozed_months_of, terms_of, terms_view
from pursefold.schedules.bills import costs_by_category
from pursefold.schedules.target_bills import bill_of
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.ledger import Category
from pursefold.store.tables.targets import Target

State = Literal["short", "funded", "paused", "ended", "not_started", "snoozed"]


class TargetView(TargetTermsView):
    category: str
    category_id: str
    month: str
    next_due: dt.date | None
    asks: Money
    """What it wants budgeted in this month."""
    budgeted: Money
    short_by: Money
    balance: Money
    state: State
    """The target of a hidden category is paused. One whose only date has passed, or whose debt is gone, has ended."""
    start_month: str
    """The month in which it was set. Before that it is not_started, and asks nothing."""
    bill: str | None
    """The name of the schedule that it made, which changes with it."""


class Targets(LeftToBudget):
    month: str
    to_budget: Money | None
    asks: Money
    short_by: Money
    items: list[TargetView]
    """Earliest due first, which is the order of funding."""


class Progress(NamedTuple):
    category: Category
    terms: TargetTerms
    ask: Ask
    budgeted: int
    balance: int
    paused: bool
    snoozed: bool
    start_month: Month
    bill: Schedule | None

    @property
    def short_by(self) -> int:
        return max(self.ask.amount - self.budgeted, 0) if self.is_running else 0

    @property
    def is_running(self) -> bool:
        return not self.paused and (self.ask.due is not None or self.ask.amount > 0)


@reads
def list_targets(context: Context, request: OneMonth) -> Targets:
    """Are we on track? What each envelope's target asks in a month, and which are short."""
    month = context.month(request.month)
    progress = progress_in(context, month)
    return Targets(
        month=month,
        to_budget=to_budget_in(context, month),
        **dict(left_to_budget(context, month)),
        asks=context.money(sum(one.ask.amount for one in progress)),
        short_by=context.money(sum(one.short_by for one in progress)),
        items=[target_view(context, month, one) for one in progress],
    )


def progress_in(context: Context, month: Month) -> list[Progress]:
    """Earliest due first, and otherwise in the budget's order."""
    return context.cached(("progress", month, context.today), lambda: _progress_in(context, month))


def _progress_in(context: Context, month: Month) -> list[Progress]:
    targets = {target.category_id: target for target in context.all(Target)}
    if not targets:
        return []
    figures, costs = month_figures(context, month), costs_by_category(context, month, targets.keys())
    spent_last_month = history_of(context).spent.get(add_months(month, -1), {})

    def progress(category: Category, paused: bool) -> Progress:
        id_, terms = category.id, terms_of(targets[category.id])
        budgeted, spent, balance = figures.budgeted.get(id_, 0), figures.spent.get(id_, 0), figures.balances[id_]
        income = _income_for(context, month, terms) if terms.percent else 0
        envelope = EnvelopeMonth(
            balance - budgeted - spent, spent, spent_last_month.get(id_, 0), costs.get(id_, ()), income
        )
        snoozed = month in snoozed_months_of(targets[id_])
        start = _start_month(context, targets[id_])
        ask = Ask(0, None) if paused or snoozed or month < start else ask_of(terms, month, envelope, context.calendar)
        return Progress(category, terms, ask, budgeted, balance, paused, snoozed, start, bill_of(context, targets[id_]))

    found = [
        progress(category, category.hidden or group.hidden)
        for group, categories in by_group(context)
        for category in categories
        if category.id in targets
    ]
    return sorted(found, key=lambda one: one.ask.due or (dt.date.min if one.ask.amount else dt.date.max))


def _income_for(context: Context, month: Month, terms: TargetTerms) -> int:
    """A starting balance is not income."""
    month, history = add_months(month, -1) if terms.of_last_month else month, history_of(context)
    received, starting = history.spent.get(month, {}), starting_by_category(context, month)
    all_income = [one.id for one in history.envelopes if one.income and one.counted]
    return sum(
        received.get(id_, 0) - starting[id_]
        for id_ in ([terms.income_category] if terms.income_category else all_income)
    )


def _start_month(context: Context, target: Target) -> Month:
    if target.starts_on is None:
        budget_made_at = context.budget.created_at.astimezone(ZoneInfo(context.budget.time_zone))
        return context.calendar.month_of(budget_made_at.date())
    # Another start day can take today back into the month before the one in which the target was set.
    return min(CALENDAR_MONTHS.month_of(target.starts_on), context.month(None))


def to_budget_in(context: Context, month: Month) -> Decimal | None:
    return context.money(month_figures(context, month).to_budget) if context.mode is Mode.ENVELOPE else None


def target_view(context: Context, month: Month, progress: Progress) -> TargetView:
    return TargetView(
        **dict(terms_view(context, progress.terms)),
        category=progress.category.name,
        category_id=progress.category.id,
        month=month,
        next_due=progress.ask.due,
        asks=context.money(progress.ask.amount),
        budgeted=context.money(progress.budgeted),
        short_by=context.money(progress.short_by),
        balance=context.money(progress.balance),
        state=_state(month, progress),
        start_month=progress.start_month,
        bill=progress.bill.name if progress.bill else None,
    )


def _state(month: Month, progress: Progress) -> State:
    if progress.paused:
        return "paused"
    if month < progress.start_month:
        return "not_started"
    if progress.snoozed:
        return "snoozed"
    if progress.terms.kind in (TargetKind.BY_DATE, TargetKind.PAYOFF) and not progress.is_running:
        return "ended"
    return "short" if progress.short_by else "funded"
