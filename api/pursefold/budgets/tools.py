"""Tools for budgets."""

from pursefold.budgets.service import BudgetView, list_budgets
from pursefold.core.models import Page
from pursefold.core.tool_text import lines
from pursefold.core.tools import CHAT, tool
from pursefold.domain.text import quoted


@tool("list_budgets", list_budgets, CHAT)
def describe_budgets(page: Page[BudgetView]) -> str:
    return lines(
        (
            f"{one.id} {quoted(one.name)}: {one.currency}, {one.mode}, {one.access} access, today is {one.today}"
            for one in page.items
        ),
        "There is no budget yet. Start or import one in the dashboard.",
    )
