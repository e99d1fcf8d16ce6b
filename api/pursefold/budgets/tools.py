"""Tools for budgets."""

from pursefold.budgets.service import BudgetView, list_budgets, update_budget
from pursefold.core.models import Page
from pursefold.core.tool_text import lines
from pursefold.core.tools import CHAT, FULL, tool
from pursefold.domain.text import quoted


@tool("list_budgets", list_budgets, CHAT)
def describe_budgets(page: Page[BudgetView]) -> str:
    return lines(
        (
            f"{one.id} {quoted(one.name)}: {one.currency}, {one.mode}, {one.access} access, today is {one.today}"
            + ("" if one.month_start_day == 1 else f", months start on day {one.month_start_day}")
            for one in page.items
        ),
        "There is no budget yet. Start or import one in the dashboard.",
    )


@tool(
    "set_month_start_day",
    update_budget,
    FULL,
    only={"month_start_day"},
    require={"month_start_day"},
    previews=True,
    description="Start every month, past ones too, on this day.",
)
def describe_month_start(budget: BudgetView) -> str:
    return f"Months start on day {budget.month_start_day}."
