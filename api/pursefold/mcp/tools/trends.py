"""Tools that follow a figure through time."""

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.wording import category_name, flags, labelled, paragraph, raise_limit, starting_apart
from pursefold.services.reports import balance_history, trends
from pursefold.services.reports.balance_history import BalanceHistory
from pursefold.services.reports.trends import CategoryHistory, Trend, Trends, Windowed


@tool("get_category_balance", trends.get_category_balance, CHAT)
def describe_category_history(history: CategoryHistory) -> str:
    moved = "received" if history.income else "spent"
    return paragraph(
        f"{quoted(history.category)}, {history.first_month} to {history.last_month}:",
        _before_the_budget(history),
        *(
            f"{one.month}{flags(unfinished=one.unfinished)}: "
            + labelled(
                budgeted=one.budgeted,
                **{moved: one.spent},
                starting_balances=one.starting_balances or None,
                balance=one.balance,
            )
            for one in history.items
        ),
        f"In all, {labelled(**{moved: history.total}, average_of_finished_months=history.average)}.",
    )


@tool("category_trends", trends.category_trends, FULL)
def describe_trends(report: Trends) -> str:
    months = [month + flags(unfinished=index >= report.finished_months) for index, month in enumerate(report.months)]
    legend = (
        f"Amounts are for {', '.join(months)}. The average is over finished months, and the change is the last "
        "of those against the average of the ones before it."
    )
    return paragraph(
        f"{report.first_month} to {report.last_month}:",
        _before_the_budget(report),
        legend if report.items and months else "Nothing was spent.",
        *map(_trend, report.items),
        raise_limit(report.left_out),
    )


@tool("balance_history", balance_history.balance_history, FULL)
def describe_balances(history: BalanceHistory) -> str:
    return paragraph(
        f"{quoted(history.account)} went from {history.opening_balance} before {history.start_date} to "
        f"{history.closing_balance} on {history.end_date}, a change of {history.change:+}."
        + starting_apart(history.starting_balances),
        f"At the end of each {history.step} in which it moved:" if history.items else None,
        *(
            f"{point.date} {point.balance} ({point.change:+}){starting_apart(point.starting_balances)}"
            for point in history.items
        ),
    )


def _before_the_budget(window: Windowed) -> str | None:
    if not (months := window.months_before_budget):
        return None
    span = months[0] if len(months) == 1 else f"{months[0]} to {months[-1]}"
    return f"Left out as earlier than the budget: {counted(len(months), 'month')}, {span}."


def _trend(trend: Trend) -> str:
    change = None if trend.change_percent is None else f"{trend.change_percent:+}%"
    figures = labelled(total=trend.total, average=trend.average, change=change)
    return f"{category_name(trend.category)} {' '.join(map(str, trend.amounts))}; {figures}"
