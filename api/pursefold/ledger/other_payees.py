"""The payees that a filter leaves out although their names contain its text."""

from typing import Annotated

from pydantic import Field
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.core.resolve import find_exact
from pursefold.domain.text import name_key
from pursefold.store.tables.ledger import Account, Payee

OtherPayees = Annotated[
    list[str],
    Field(description="The payee filter was a whole name, so these payees, whose names contain it, are not counted."),
]


def other_payees(context: Context, reference: str | None) -> list[str]:
    """A part of a name takes in every payee that contains it, and so leaves out none."""
    if not reference or not (key := name_key(reference)):
        return []
    meant = [payee.id for payee in find_exact(context, Payee, reference)]
    if not meant and not find_exact(context, Account, reference):
        return []
    others = (col(Payee.key).contains(key, autoescape=True), col(Payee.id).not_in(meant))
    return [payee.name for payee in context.all(Payee, *others, order_by=[col(Payee.key)])]
