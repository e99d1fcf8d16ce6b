"""Tools that sum a period."""

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.tools.budgeting import budgeted_later
from pursefold.mcp.wording import category_name, flags, labelled, paragraph, raise_limit, starting_apart
from pursefold.services.reports import pace, spending, summaries
from pursefold.services.reports.pace import BudgetComparison, Compared, Projection
from pursefold.services.reports.spending import Spending
from pursefold.services.reports.summaries import BudgetSummary, CashFlow, GroupSummary, MonthCashFlow, MonthlySummary


@tool("spending_by_category", spending.spending_by_category, CHAT)
def describe_spending(report: Spending) -> str:
    rows = [f"{report.start_date} to {report.end_date}:"]
    for item in report.items:
        share = "money came in" if item.share_percent is None else f"{item.share_percent}%"
        rows.append(f"{category_name(item.category)} {item.amount} ({share})")
    totals = f"Over all categories: spent {report.spent}, money in {report.money_in}, net {report.net}."
    return paragraph(*rows, raise_limit(report.left_out), totals)


@tool("get_budget_summary", summaries.get_budget_summary, CHAT)
def describe_summary(summary: BudgetSummary) -> str:
    figures = labelled(
        to_budget=summary.to_budget,
        held_for_next_month=summary.held_for_next_month,
        budgeted=summary.budgeted,
        left_in_categories=summary.balance,
    )
    overspent = ", ".join(f"{quoted(one.category)} {one.balance}" for one in summary.overspent)
    return paragraph(
        _month_cash_flow(summary.cash_flow),
        f"In {summary.currency}: {figures}.{budgeted_later(summary)}",
        *map(_group, summary.groups),
        f"Overspent: {overspent}." if overspent else "No category is overspent.",
    )


@tool("monthly_summary", summaries.monthly_summary, FULL)
def describe_months(summary: MonthlySummary) -> str:
    return paragraph(*map(_month_cash_flow, summary.items), f"All these months: {_cash_flow(summary.total)}")


@tool("budget_vs_actual", pace.budget_vs_actual, FULL)
def describe_comparison(report: BudgetComparison) -> str:
    over = counted(sum(item.status == "over" for item in report.items), "category", "categories")
    return paragraph(
        f"{report.month}: {over} over budget, by {report.over_by}; others under by {report.under_by}. "
        f"Budgeted {report.budgeted}, spent {report.spent}, net of {report.money_in} that came in.",
        *map(_compared, report.items),
        f"Uncategorized spending, in none of these: {report.uncategorized_out}." if report.uncategorized_out else None,
    )


@tool("spending_projection", pace.spending_projection, FULL)
def describe_projection(report: Projection) -> str:
    if report.days_gone == report.days:
        basis = "No day is left, so these are the figures as entered."
    elif report.days_gone:
        basis = "Each goes on at its daily pace so far, which overstates a bill that is paid once a month."
    else:
        basis = "The month has not begun, so only what is already entered counts."
    return paragraph(
        f"{report.month}, day {report.days_gone} of {report.days}: {report.already_over} already over budget, "
        f"{report.heading_over} more heading over. Budgeted {report.budgeted}, spent {report.spent}, "
        f"projected {report.projected}. {basis}",
        *(
            f"{category_name(one.category)} {labelled(budgeted=one.budgeted, spent=one.spent, projected=one.projected)}"
            f" ({one.status.replace('_', ' ')})"
            for one in report.items
        ),
    )


def _month_cash_flow(flow: MonthCashFlow) -> str:
    return f"{flow.month}{flags(unfinished=flow.unfinished)}: {_cash_flow(flow)}"


def _cash_flow(flow: CashFlow) -> str:
    rate = "" if flow.savings_rate_percent is None else f" ({flow.savings_rate_percent}% of income)"
    unfiled = labelled(income=flow.uncategorized_in or None, spent=flow.uncategorized_out or None)
    of_which = f" Uncategorized among it: {unfiled}." if unfiled else ""
    return f"{labelled(income=flow.income, spent=flow.spent, saved=flow.saved)}{rate}.{of_which}" + starting_apart(
        flow.starting_balances
    )


def _group(group: GroupSummary) -> str:
    if group.used_percent is None:
        used = "money came in" if group.spent > 0 else "nothing budgeted"
    else:
        used = f"{group.used_percent}% used"
    return (
        f"{quoted(group.name)} {labelled(budgeted=group.budgeted, spent=group.spent, balance=group.balance)} ({used})"
    )


def _compared(item: Compared) -> str:
    standing = {
        "over": f"over by {-item.difference}",
        "under": f"under by {item.difference}",
        "on_budget": "on budget",
        "money_in": "money came in",
    }[item.status]
    figures = labelled(budgeted=item.budgeted, spent=item.spent, balance=item.balance)
    return f"{quoted(item.category)} {figures} ({standing})"
