"""Tools for accounts."""

from typing import Any

from pursefold.accounts.closure import AccountClosed, close_account
from pursefold.accounts.revaluation import Revalued, revalue_account
from pursefold.accounts.service import AccountView, create_account, delete_account, list_accounts, update_account
from pursefold.core.models import Page
from pursefold.core.tool_text import describe_deleted, flags, lines, listed, paragraph
from pursefold.core.tools import CHAT, FULL, tool
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import quoted


@tool("list_accounts", list_accounts, CHAT)
def describe_accounts(page: Page[AccountView]) -> str:
    return lines(map(describe_account, page.items), "There is no account yet.")


def _never_closing(arguments: dict[str, Any]) -> dict[str, Any]:
    if arguments.get("closed", False) is not False:
        raise InvalidInput("closed: can only be false here, which reopens. To close an account, use close_account.")
    return arguments


@tool(
    "create_account",
    create_account,
    FULL,
    destructive=False,
    rename={"off_budget": "offBudget", "starting_balance": "initialBalance"},
)
@tool(
    "update_account",
    update_account,
    FULL,
    hints={"closed": "False reopens it.", "carry_debt": ""},
    edits=True,
    translate=_never_closing,
    description="Edit or reopen an account. To close one, use close_account.",
)
def describe_saved_account(account: AccountView) -> str:
    return f"Saved the account {describe_account(account)}"


tool("delete_account", delete_account, FULL)(describe_deleted)


def describe_account(account: AccountView) -> str:
    state = flags(off_budget=account.off_budget, closed=account.closed)
    kind = "" if account.kind is AccountKind.OTHER else f" ({account.kind})"
    return f"{account.id} {quoted(account.name)}{kind}{state}: {_balance(account)}"


def _balance(account: AccountView) -> str:
    if not account.is_foreign:
        return str(account.balance)
    converted = f"in the budget's currency worth {account.worth}, booked at {account.booked_value}"
    return f"{account.balance} {account.currency} ({converted})"


@tool("revalue_account", revalue_account, FULL)
def describe_revaluation(done: Revalued) -> str:
    return f"{quoted(done.account)} is booked at {done.booked_value}. To Budget changed by {done.gain}."


@tool("close_account", close_account, FULL, previews=True)
def describe_closing(closed: AccountClosed) -> str:
    return paragraph(
        f"{quoted(closed.name)} is closed, and keeps its history.",
        f"Its {closed.moved} went to {quoted(closed.transfer_to)}, which now has {closed.transfer_to_balance}."
        if closed.transfer_to
        else None,
        listed("These schedules cannot post until they get another account", [*map(quoted, closed.stranded_schedules)]),
    )
