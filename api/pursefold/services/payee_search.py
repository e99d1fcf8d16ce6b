"""Payees a page at a time: after some years a household has thousands."""

from pursefold.domain.text import name_key
from pursefold.services.core.context import Context
from pursefold.services.core.models import Page, PageSize, Request
from pursefold.services.core.operation import reads
from pursefold.services.payees import PayeeView
from pursefold.store.tables.ledger import Payee


class PayeeQuery(Request):
    name_contains: str = ""
    limit: PageSize = 200
    cursor: str | None = None


class PayeePage(Page[PayeeView]):
    matches: int
    """On all pages together."""


@reads
def search_payees(context: Context, request: PayeeQuery) -> PayeePage:
    """Payees in alphabetical order."""
    wanted = name_key(request.name_contains)
    matches = [payee for payee in context.by_id(Payee).values() if wanted in payee.key]
    rest = [payee for payee in matches if payee.key > (request.cursor or "")]
    return PayeePage(
        items=[PayeeView(id=payee.id, name=payee.name) for payee in rest[: request.limit]],
        next_cursor=rest[request.limit - 1].key if len(rest) > request.limit else None,
        matches=len(matches),
    )
