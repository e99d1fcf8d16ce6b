"""Tools for budgets and accounts."""

from pursefold.domain.text import quoted
from pursefold.mcp.registry import CHAT, tool
from pursefold.mcp.wording import flags, lines
from pursefold.services import accounts, budgets
from pursefold.services.accounts import AccountView
from pursefold.services.budgets import BudgetView
from pursefold.services.core.models import Page


@tool("list_budgets", budgets.list_budgets, CHAT)
def describe_budgets(page: Page[BudgetView]) -> str:
    return lines(
        (
            f"{one.id} {quoted(one.name)}: {one.currency}, {one.mode}, {one.access} access, today is {one.today}"
            for one in page.items
        ),
        "There is no budget yet. Start or import one in the dashboard.",
    )


@tool("list_accounts", accounts.list_accounts, CHAT)
def describe_accounts(page: Page[AccountView]) -> str:
    return lines(map(describe_account, page.items), "There is no account yet.")


def describe_account(account: AccountView) -> str:
    state = flags(off_budget=account.off_budget, closed=account.closed)
    return f"{account.id} {quoted(account.name)}{state}: {account.balance}"
