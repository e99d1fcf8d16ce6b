"""Where money can be taken from, without taking what a bill is waiting for."""

import datetime as dt
from collections.abc import Iterable

from pursefold.budgeting.months import free_to_budget
from pursefold.budgeting.needs import needs_in
from pursefold.budgeting.target_progress import Progress, progress_in
from pursefold.core.context import Context
from pursefold.core.models import Money, Result
from pursefold.domain.coverage import Fund, Withdrawal
from pursefold.domain.envelopes import Mode, figures_by_month
from pursefold.domain.funding import Purpose
from pursefold.domain.months import Month, add_months, months_between
from pursefold.ledger.flows import category_ids
from pursefold.ledger.months import history_of, month_figures
from pursefold.ledger.targets import TargetTermsView, terms_view
from pursefold.schedules.bills import bills_to_meet, is_within_reach, kept_for_bills
from pursefold.store.tables.ledger import Category

TO_BUDGET = ""  # in place of a category's id


class SourceView(Result):
    category: str | None
    """Null for To Budget."""
    category_id: str | None
    amount: Money
    target: TargetTermsView | None
    target_slips_by: Money


def funds_in(context: Context, month: Month) -> list[Fund]:
    """To Budget, then the envelopes with no target, fullest first, then the targets that have longest to recover."""
    return context.cached(("funds", month, context.today), lambda: _funds_in(context, month))


def _funds_in(context: Context, month: Month) -> list[Fund]:
    targets, funds = _running_targets(context, month), []
    for id_, free in _free_of_bills(context, month).items():
        target = targets.get(id_)
        spare = min(free, max(target.budgeted - target.ask.amount, 0)) if target else free
        funds.append(Fund(id_, spare, free - spare))

    def rank(fund: Fund) -> tuple[dt.date, int]:
        target = targets.get(fund.id)
        return (target.ask.due or dt.date.min) if target else dt.date.max, fund.spare + fund.saved

    unassigned = max(free_to_budget(context, month), 0) if context.mode is Mode.ENVELOPE else 0
    return [Fund(TO_BUDGET, unassigned, 0), *sorted(funds, key=rank, reverse=True)]


def funds_for_purchase(context: Context, category_id: str, month: Month) -> list[Fund]:
    """To Budget is first for what other envelopes have overspent, or lack for their bills."""
    to_budget, *envelopes = (fund for fund in funds_in(context, month) if fund.id != category_id)
    needs = needs_in(context, month, {fund.id for fund in envelopes}, targets_only=False)
    owed = sum(need.amount for need in needs if need.purpose is not Purpose.TARGET)
    return [to_budget._replace(spare=max(to_budget.spare - owed, 0)), *envelopes]


def source_views(context: Context, month: Month, withdrawals: Iterable[Withdrawal]) -> list[SourceView]:
    targets = _running_targets(context, month)
    return [
        SourceView(
            category=context.by_id(Category)[id_].name if id_ else None,
            category_id=id_ or None,
            amount=context.money(taken),
            target=terms_view(context, targets[id_].terms) if id_ in targets else None,
            target_slips_by=context.money(slips_by),
        )
        for id_, taken, slips_by in withdrawals
    ]


def _running_targets(context: Context, month: Month) -> dict[str, Progress]:
    progress = progress_in(context, month) if is_within_reach(context, month) else []
    return {one.category.id: one for one in progress if one.is_running or one.snoozed}


def _free_of_bills(context: Context, month: Month) -> dict[str, int]:
    """A month that is over can give only what the months since have not used."""
    latest = max(month, context.month(None))
    balances, kept = (
        month_figures(context, latest).balances,
        kept_for_bills(context, latest, bills_to_meet(context, latest)),
    )
    over = [add_months(month, step) for step in range(months_between(month, latest))]
    earlier = list(figures_by_month(over, history_of(context), context.mode).values()) if over else []
    return {
        id_: max(min([balances[id_] - kept[id_], *(figures.balances[id_] for figures in earlier)]), 0)
        for id_ in category_ids(context, income=False)
    }
