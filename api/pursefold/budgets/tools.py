"""Tools for budgets."""

from pursefold.budgets.service import BudgetView, CreatedBudget, create_budget, list_budgets, update_budget
from pursefold.core.models import Page
from pursefold.core.tool_text import lines, paragraph
from pursefold.core.tools import CHAT, FULL, tool
from pursefold.domain.text import quoted


@tool("list_budgets", list_budgets, CHAT)
def describe_budgets(page: Page[BudgetView]) -> str:
    return lines(map(_describe_budget, page.items), "There is no budget yet. Start or import one in the dashboard.")


@tool("create_budget", create_budget, FULL, destructive=False)
def describe_new_budget(budget: CreatedBudget) -> str:
    return paragraph(
        f"Made {_describe_budget(budget)}. To work in it, give its id as budget_id.",
        *(one.message for one in budget.assumed),
    )


@tool(
    "update_budget",
    update_budget,
    FULL,
    leave_out={"month_start_day"},
    edits=True,
    previews=True,
    title="Change a budget's settings",
    description="Change the budget's name, mode or time zone, or correct its currency.",
)
def describe_saved_budget(budget: BudgetView) -> str:
    return f"It is now {_describe_budget(budget)} in {budget.time_zone}."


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


def _describe_budget(one: BudgetView) -> str:
    start = "" if one.month_start_day == 1 else f", months start on day {one.month_start_day}"
    return f"{one.id} {quoted(one.name)}: {one.currency}, {one.mode}, {one.access} access, today is {one.today}{start}"
