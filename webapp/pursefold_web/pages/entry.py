"""Adding, editing and deleting the rows of a register."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from fastapi import Request, Response

from pursefold.domain.dates import parse_day
from pursefold.domain.errors import Duplicate, NotFound
from pursefold.domain.money import Currency
from pursefold.services.core.guards import Locked
from pursefold.services.core.threads import in_worker
from pursefold.services.transactions.editing import (
    TransactionEdit,
    TransactionToDelete,
    delete_transaction,
    update_transaction,
)
from pursefold.services.transactions.entry import NewTransaction, create_transaction
from pursefold.services.transactions.search import OneTransaction, get_transaction
from pursefold.services.transactions.views import TransactionView
from pursefold_web.pages.forms import FieldRefusal, Form, Posted, blaming
from pursefold_web.pages.guards import SignedIn, own_path, page_router
from pursefold_web.pages.rendering import day, money, redirect
from pursefold_web.pages.writing import back, currency_of, typed_amount, write

router = page_router("/budgets/{budget}/transactions")


@router.post("")
async def add_row(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    wanted = form.parse(
        NewTransaction,
        "account",
        "notes",
        amount=_signed_amount(form, await currency_of(caller, budget)),
        date=_date(form),
        cleared="cleared" in form,
        allow_duplicate="allow_duplicate" in form,
        **{name: form[name].strip() for name in ("payee", "category") if form[name].strip()},
    )
    try:
        with blaming("category", NotFound):
            await write(create_transaction, caller, wanted, budget)
    except Duplicate as duplicate:
        existing = OneTransaction(transaction_id=duplicate.existing_id)
        twin = await in_worker(lambda: get_transaction(caller, existing, budget))
        raise FieldRefusal("allow_duplicate", _duplicate_warning(twin), 409) from None
    return back(request, budget)


@router.post("/{transaction}")
async def edit_row(caller: SignedIn, form: Posted, budget: str, transaction: str) -> Response:
    """Saves only what was altered in the form, so that another person's edit to another field stays."""
    currency = await currency_of(caller, budget)
    fields = _altered(form, "account", "payee", "category", "notes")
    if _altered(form, "date"):
        fields["date"] = _date(form)
    if _altered(form, "out", "in"):
        fields["amount"] = _signed_amount(form, currency)
    if _altered(form, "cleared"):
        fields["cleared"] = "cleared" in form
    if lines := _altered_lines(form, currency):
        fields["lines"] = lines
    edit = form.parse(TransactionEdit, transaction_id=transaction, unlock="unlock" in form, **fields)
    if fields:
        with _offering_unlock(), blaming("category", NotFound):
            await write(update_transaction, caller, edit, budget)
    return redirect(own_path(form["next"], f"/budgets/{budget}/transactions"))


@router.post("/{transaction}/cleared")
async def mark_row(request: Request, caller: SignedIn, form: Posted, budget: str, transaction: str) -> Response:
    with _offering_unlock():
        await write(
            update_transaction, caller, form.parse(TransactionEdit, "cleared", transaction_id=transaction), budget
        )
    return back(request, budget)


@router.post("/{transaction}/delete")
async def delete_row(caller: SignedIn, form: Posted, budget: str, transaction: str) -> Response:
    wanted = form.parse(TransactionToDelete, transaction_id=transaction, confirm=True, unlock="unlock" in form)
    with _offering_unlock():
        await write(delete_transaction, caller, wanted, budget)
    return redirect(own_path(form["next"], f"/budgets/{budget}/transactions"))


def _signed_amount(form: Form, currency: Currency, prefix: str = "") -> Decimal:
    """The fields of a split's line have that line's id before their names."""
    out, into = f"{prefix}out", f"{prefix}in"
    amounts = {field: typed_amount(form, field, currency) for field in (out, into) if form[field].strip()}
    if not amounts:
        raise FieldRefusal(out, "Enter an amount, in Out or in In.")
    if len(amounts) == 2 and all(amounts.values()):
        raise FieldRefusal(into, "Enter the amount in Out or in In, not in both.")
    for field, amount in amounts.items():
        if amount < 0:
            raise FieldRefusal(field, "This comes to less than zero. Use no minus: Out and In give the direction.")
    return amounts.get(into, Decimal()) - amounts.get(out, Decimal())


def _date(form: Form) -> str:
    with blaming("date"):
        return parse_day(form["date"]).isoformat()


def _altered(form: Form, *names: str, prefix: str = "") -> dict[str, Any]:
    """An edit form carries each field twice: as it is now and, after `was_`, as it was when the form opened."""
    return {name: form[prefix + name].strip() for name in names if form[prefix + name] != form[f"was_{prefix}{name}"]}


def _altered_lines(form: Form, currency: Currency) -> list[dict[str, Any]]:
    """All of a split's lines, if any of them or their total was altered."""
    prefixes = {line: f"{line}_" for line in form.all("line")}
    in_lines = any(_altered(form, "out", "in", "category", "notes", prefix=prefix) for prefix in prefixes.values())
    if not (in_lines or _altered(form, "out", "in")):
        return []
    return [
        {"id": line, "amount": _signed_amount(form, currency, prefix)}
        | _altered(form, "category", "notes", prefix=prefix)
        for line, prefix in prefixes.items()
    ]


@contextmanager
def _offering_unlock() -> Iterator[None]:
    try:
        yield
    except Locked:
        message = "This row, or the other side of its transfer, is reconciled. Unlock it to change or delete it."
        raise FieldRefusal("unlock", message, 409) from None


def _duplicate_warning(twin: TransactionView) -> str:
    payee = f" with {twin.payee}" if twin.payee else ""
    return f"{twin.account} already has {money(twin.amount)} on {day(twin.date)}{payee}. Is this a second one?"
