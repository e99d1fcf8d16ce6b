"""Payees."""

from sqlmodel import col

from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import counted, name_key, quoted
from pursefold.services.core.change import Change
from pursefold.services.core.context import Context
from pursefold.services.core.deleting import ConfirmedByName, Deleted, confirm_delete
from pursefold.services.core.models import Name, Page, PageSize, PayeeRef, Request, Result
from pursefold.services.core.operation import reads, writes
from pursefold.services.core.resolve import require_free_name, resolve
from pursefold.services.payee_aliases import keep_alias, release_alias
from pursefold.services.rules.forgetting import forget
from pursefold.store.tables.aliases import PayeeAlias
from pursefold.store.tables.ledger import Line, Payee, Transaction


class PayeeView(Result):
    id: str
    name: str


class PayeeQuery(Request):
    name_contains: str = ""
    limit: PageSize = 200
    cursor: str | None = None


class PayeePage(Page[PayeeView]):
    matches: int
    """On all pages together."""


class OnePayee(Request):
    payee: PayeeRef


class NewPayee(Request):
    name: Name


class PayeeEdit(OnePayee):
    name: Name


class PayeeToDelete(ConfirmedByName, OnePayee):
    pass


@reads
def list_payees(context: Context, request: PayeeQuery) -> PayeePage:
    """Payees in alphabetical order."""
    wanted = name_key(request.name_contains)
    matches = [payee for payee in context.by_id(Payee).values() if wanted in payee.key]
    rest = [payee for payee in matches if payee.key > (request.cursor or "")]
    return PayeePage(
        items=[PayeeView(id=payee.id, name=payee.name) for payee in rest[: request.limit]],
        next_cursor=rest[request.limit - 1].key if len(rest) > request.limit else None,
        matches=len(matches),
    )


def all_payees(context: Context) -> list[PayeeView]:
    return [PayeeView(id=payee.id, name=payee.name) for payee in context.by_id(Payee).values()]


@reads
def get_payee(context: Context, request: OnePayee) -> PayeeView:
    """One payee."""
    payee = resolve(context, Payee, request.payee)
    return PayeeView(id=payee.id, name=payee.name)


@writes
def create_payee(change: Change, request: NewPayee) -> PayeeView:
    """Add a payee. Naming a new one in a transaction does so too."""
    require_free_name(change, Payee, request.name)
    release_alias(change, request.name)
    payee = change.insert(Payee(name=request.name))
    change.summary = f"Added the payee {quoted(payee.name)}"
    return PayeeView(id=payee.id, name=payee.name)


@writes
def update_payee(change: Change, request: PayeeEdit) -> PayeeView:
    """Rename a payee. Its former name stays as an alias."""
    payee = resolve(change, Payee, request.payee)
    require_free_name(change, Payee, request.name, own_id=payee.id)
    release_alias(change, request.name)
    change.update(Payee, payee.id, name=request.name)
    keep_alias(change, payee.name, payee.id, request.name)
    change.summary = f"Renamed the payee {quoted(payee.name)} to {quoted(request.name)}"
    return PayeeView(id=payee.id, name=request.name)


@writes
def delete_payee(change: Change, request: PayeeToDelete) -> Deleted:
    """Delete a payee. Its transactions stay, with no payee."""
    payee = payee_to_remove(change, request.payee)
    uses = change.update_where(Transaction, col(Transaction.payee_id) == payee.id, payee_id=None)
    uses += change.update_where(Line, col(Line.payee_id) == payee.id, payee_id=None)
    change.delete_where(PayeeAlias, col(PayeeAlias.payee_id) == payee.id)
    change.delete(Payee, payee.id)
    what = f"the payee {quoted(payee.name)}, leaving {counted(uses, 'transaction')} with no payee"
    what += forget(change, {payee.id: None})
    return confirm_delete(change, request, payee.id, what, payee.name)


def payee_to_remove(change: Change, reference: str) -> Payee:
    """Whoever names an alias may not know what else has been merged into that payee."""
    payee = resolve(change, Payee, reference)
    if name_key(reference) != payee.key and change.having(PayeeAlias, key=name_key(reference)):
        raise InvalidInput(f"{quoted(reference)} is an alias of {quoted(payee.name)}. Name the payee itself.")
    return payee
