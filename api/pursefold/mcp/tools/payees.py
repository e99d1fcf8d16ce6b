"""Tools for payees."""

from pursefold.domain.text import counted, first_few, quoted
from pursefold.mcp.registry import CHAT, FULL, tool
from pursefold.mcp.wording import describe_deleted, next_page, paragraph
from pursefold.services import payees
from pursefold.services.payees import PayeePage, PayeeView, PayeeWithAliases

_MOST_ALIASES = 5


@tool("get_payees", payees.list_payees, CHAT)
def describe_payees(page: PayeePage) -> str:
    return paragraph(
        *map(describe_payee, page.items), f"{counted(page.matches, 'payee')} in all.", next_page(page.next_cursor)
    )


@tool("create_payee", payees.create_payee, FULL)
def describe_saved_payee(payee: PayeeView) -> str:
    return f"Saved the payee {describe_payee(payee)}."


tool("update_payee", payees.update_payee, FULL)(describe_saved_payee)
tool("delete_payee", payees.delete_payee, FULL, destructive=True)(describe_deleted)


def describe_payee(payee: PayeeView) -> str:
    aliases = list(map(quoted, payee.aliases)) if isinstance(payee, PayeeWithAliases) else []
    return f"{payee.id} {quoted(payee.name)}" + (f" (also {first_few(aliases, _MOST_ALIASES)})" if aliases else "")
