"""Income, spending and what was saved, for one month or several."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial

from pursefold.budgeting.months import EnvelopeView, LeftToBudget, MonthGroupView, OneMonth, Overspent, month_view
from pursefold.core.context import Context
from pursefold.core.models import Money, MonthText, Request, Result
from pursefold.core.operation import reads
from pursefold.domain.months import Month
from pursefold.ledger.flows import percent
from pursefold.ledger.periods import MonthCount, months_ending
from pursefold.ledger.starting_lines import starting_lines
from pursefold.reports.age_of_money import MoneyAge, get_age_of_money
from pursefold.reports.daily import MonthCalendar, get_calendar
from pursefold.reports.money_flow import MoneyFlow, get_money_flow
from pursefold.reports.query_sources import sums_in
from pursefold.reports.query_sums import Sums
from pursefold.reports.ranges import Ranged, span_of


class Window(Request):
    months: MonthCount = 3
    month: MonthText | None = None
    """The window's last month; this one by default."""


class CashFlow(Result):
    income: Money
    spent: Money
    """Negative, and net of refunds."""
    saved: Money
    savings_rate_percent: Decimal | None
    """Null where there was no income."""
    uncategorized_in: Money
    """A part of the income."""
    uncategorized_out: Money
    """A part of what was spent."""
    starting_balances: Money
    """Of on-budget accounts, and in none of the other figures."""


class MonthCashFlow(CashFlow):
    month: str
    unfinished: bool


class MonthlySummary(Result):
    items: list[MonthCashFlow]
    total: CashFlow
    flow: MoneyFlow
    """Of all these months."""
    age: MoneyAge | None
    """At the end of the last of them, or today. Null if none is between the budget's first month and this one."""
    calendar: MonthCalendar
    """Of the last of them."""


class GroupSummary(Result):
    id: str
    name: str
    budgeted: Money
    spent: Money
    balance: Money
    used_percent: Decimal | None
    """Null where nothing is budgeted, or money came in."""


class BudgetSummary(LeftToBudget):
    month: str
    currency: str
    to_budget: Money | None
    held_for_next_month: Money | None
    budgeted: Money
    balance: Money
    cash_flow: MonthCashFlow
    groups: list[GroupSummary]
    overspent: list[Overspent]
    to_cover: list[Overspent]
    """Those of the overspent that do not carry over."""


@reads
def monthly_summary(context: Context, request: Window) -> MonthlySummary:
    """Income, spending and savings by month, group and day, with age of money and days in hand."""
    months = months_ending(context.month(request.month), request.months)
    spans, span = (
        [span_of(context.calendar, month) for month in months],
        span_of(context.calendar, months[0], months[-1]),
    )
    latest = span_of(context.calendar, max(months[0], min(months[-1], context.month(None))))
    ages = get_age_of_money.within(context, latest.as_query()).items
    return MonthlySummary(
        items=list(map(partial(_month_cash_flow, context), months, cash_flows_in(context, spans))),
        total=cash_flows_in(context, [span])[0],
        flow=get_money_flow.within(context, span.as_query()),
        age=ages[-1] if ages else None,
        calendar=get_calendar.within(context, OneMonth(month=months[-1])),
    )


@reads
def get_budget_summary(context: Context, request: OneMonth) -> BudgetSummary:
    """A month at a glance: To Budget, income, spending, savings rate, each group's totals and what is overspent."""
    view = month_view(context, context.month(request.month))
    groups = [group for group in view.groups if not group.income]
    envelopes = [one for group in groups for one in group.categories]
    return BudgetSummary(
        month=view.month,
        currency=view.currency,
        to_budget=view.to_budget,
        budgeted_later=view.budgeted_later,
        left_to_budget=view.left_to_budget,
        held_for_next_month=view.held_for_next_month,
        budgeted=view.budgeted,
        balance=view.balance,
        cash_flow=_month_cash_flow(
            context, view.month, cash_flows_in(context, [span_of(context.calendar, view.month)])[0]
        ),
        groups=[_group_summary(group) for group in groups if group.budgeted or group.spent or group.balance],
        overspent=[_overspent(one) for one in envelopes if one.overspent],
        to_cover=[_overspent(one) for one in envelopes if one.needs_covering],
    )


def is_unfinished(context: Context, month: Month) -> bool:
    return month >= context.calendar.month_of(context.today)


def _overspent(envelope: EnvelopeView) -> Overspent:
    return Overspent(category=envelope.name, category_id=envelope.id, balance=envelope.balance or Decimal(0))


def _group_summary(group: MonthGroupView) -> GroupSummary:
    spent = group.spent - group.starting_balances
    used = percent(-spent, group.budgeted or 0) if spent <= 0 else None
    return GroupSummary.model_validate(dict(group) | {"spent": spent, "used_percent": used})


def _month_cash_flow(context: Context, month: Month, flow: CashFlow) -> MonthCashFlow:
    return MonthCashFlow(month=month, unfinished=is_unfinished(context, month), **dict(flow))


def cash_flows_in(context: Context, spans: Sequence[Ranged]) -> list[CashFlow]:
    return list(map(partial(cash_flow_of, context), spans, sums_in(context, spans, "income"), sums_in(context, spans)))


def cash_flow_of(context: Context, span: Ranged, income: Sums, spent: Sums) -> CashFlow:
    starting = (line for line in starting_lines(context, span.start_date, span.end_date) if line.on_budget)
    return CashFlow(
        income=context.money(income.amount),
        spent=context.money(spent.amount),
        saved=context.money(income.amount + spent.amount),
        savings_rate_percent=percent(income.amount + spent.amount, income.amount),
        uncategorized_in=context.money(income.amounts[None]),
        uncategorized_out=context.money(spent.amounts[None]),
        starting_balances=context.money(sum(line.amount for line in starting)),
    )
