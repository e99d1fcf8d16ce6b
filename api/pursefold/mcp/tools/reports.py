"""Tools that sum."""

from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, tool
from pursefold.services.reports import spending
from pursefold.services.reports.spending import Spending


@tool("spending_by_category", spending.spending_by_category, CHAT)
def describe_spending(report: Spending) -> str:
    rows = [f"{report.start_date} to {report.end_date}:"]
    for item in report.items:
        share = "money came in" if item.share_percent is None else f"{item.share_percent}%"
        rows.append(f"{quoted(item.category) if item.category else 'Uncategorized'} {item.amount} ({share})")
    if report.left_out:
        rows.append(
            f"{counted(report.left_out, 'more category', 'more categories')} not shown; raise limit to see all."
        )
    rows.append(f"Over all categories: spent {report.spent}, money in {report.money_in}, net {report.net}.")
    return "\n".join(rows)
