"""Tools for budgets and accounts."""

from typing import Any

from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import counted, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.wording import describe_deleted, flags, lines, paragraph
from pursefold.services import accounts, budgets, checking
from pursefold.services.accounts import AccountView
from pursefold.services.budgets import BudgetView
from pursefold.services.checking import Repair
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


def _never_closing(arguments: dict[str, Any]) -> dict[str, Any]:
    if arguments.get("closed", False) is not False:
        raise InvalidInput("closed: can only be false here, which reopens. To close an account, use close_account.")
    return arguments


@tool(
    "create_account",
    accounts.create_account,
    FULL,
    only={"name", "offBudget", "initialBalance"},
    rename={"off_budget": "offBudget", "starting_balance": "initialBalance"},
)
@tool(
    "update_account",
    accounts.update_account,
    FULL,
    only={"account", "name", "closed"},
    edits=True,
    translate=_never_closing,
    description="Rename an account, or reopen one. To close one, use close_account.",
)
def describe_saved_account(account: AccountView) -> str:
    return f"Saved the account {describe_account(account)}"


tool("delete_account", accounts.delete_account, FULL, destructive=True)(describe_deleted)


@tool("repair_sync", checking.repair_totals, FULL, repairs=True)
def describe_repair(repair: Repair) -> str:
    if not repair.faults_found:
        return "The stored totals agree with the transactions. There was nothing to repair."
    left = f"{repair.faults_left:,} remain in the rows themselves. `pursefold check` lists them; the first are:"
    return paragraph(
        f"Found {counted(repair.faults_found, 'fault')} and rebuilt the totals.",
        left if repair.faults_left else "None is left.",
        *repair.faults,
    )


def describe_account(account: AccountView) -> str:
    state = flags(off_budget=account.off_budget, closed=account.closed)
    return f"{account.id} {quoted(account.name)}{state}: {account.balance}"
