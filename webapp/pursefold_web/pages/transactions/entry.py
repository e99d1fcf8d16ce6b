"""Adding, editing and deleting one row of a register."""

from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.guards import Locked
from pursefold.core.threads import in_worker
from pursefold.domain.errors import Duplicate, NotFound
from pursefold.ledger.views import TransactionView
from pursefold.schedules.due_dates import Posting, Skip, post_schedule, skip_schedule
from pursefold.statements.unmatch import Unmatching, unmatch_transaction
from pursefold.transactions.edits import TransactionEdit, TransactionToDelete, delete_transaction, update_transaction
from pursefold.transactions.entry import NewTransaction, create_transaction
from pursefold.transactions.revisions import Collision, Revision, revise_transaction
from pursefold.transactions.search import OneTransaction, get_transaction
from pursefold_web.errors import error_response
from pursefold_web.pages.transactions.form import Fields, altered_row, new_row
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import day, in_locale, money, redirect
from pursefold_web.ui.paths import own_path
from pursefold_web.ui.payee_fields import with_typed_payees
from pursefold_web.ui.visits import say
from pursefold_web.ui.writes import ONLY_WRITERS, WriterCurrency, back, write

router = page_router("/budgets/{budget}/transactions")


@router.post("")
async def add_row(request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str) -> Response:
    say(f"Added {in_words(await add(caller, budget, form, new_row(form, currency)))}.")
    return back(request, budget)


@router.post("/bill", dependencies=[ONLY_WRITERS])
async def settle_bill(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    if "skip" in form:
        await write(skip_schedule, caller, form.parse(Skip, "schedule", "due_date"), budget)
        return back(request, budget)
    try:
        row = await write(post_schedule, caller, form.parse(Posting, "schedule", "due_date", "date"), budget)
    except Duplicate as duplicate:
        twin = await _twin(caller, budget, duplicate)
        raise FieldError("", f"{twin} If that is this bill, skip it here.", 409) from None
    say(f"Added {in_words(row)}.")
    return back(request, budget)


@router.post("/{transaction}")
async def edit_row(
    request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, transaction: str
) -> Response:
    if fields := altered_row(form, currency):
        fields = await read_payees(caller, budget, fields, transaction)
        seen = form["replace"] or form["seen_version"] or 0
        edit = form.parse(Revision, transaction_id=transaction, unlock="unlock" in form, seen_version=seen, **fields)
        try:
            with offering_unlock(), blaming("category", NotFound):
                revised = await write(revise_transaction, caller, edit, budget)
        except Collision as collision:
            headers = {"Pursefold-Field": "replace", "Pursefold-Version": str(collision.version)}
            return error_response(request, 409, in_locale(str(collision)), headers)
        others = " and ".join(revised.also_changed_by)
        merged = f" {others} changed another part of it meanwhile, and that stands too." if others else ""
        say(f"Saved {in_words(revised.transaction)}.{merged}")
    return _onward(form, budget)


@router.post("/{transaction}/cleared", dependencies=[ONLY_WRITERS])
async def mark_row(request: Request, caller: SignedIn, form: Posted, budget: str, transaction: str) -> Response:
    edit = form.parse(TransactionEdit, "cleared", transaction_id=transaction)
    with offering_unlock():
        row = await write(update_transaction, caller, edit, budget)
    say(f"{'Cleared' if row.cleared else 'Uncleared'} {in_words(row)}.")
    return back(request, budget)


@router.post("/{transaction}/delete", dependencies=[ONLY_WRITERS])
async def delete_row(caller: SignedIn, form: Posted, budget: str, transaction: str) -> Response:
    wanted = form.parse(TransactionToDelete, transaction_id=transaction, confirm=True, unlock="unlock" in form)
    with offering_unlock():
        await write(delete_transaction, caller, wanted, budget)
    return _onward(form, budget)


@router.post("/{transaction}/unmatch", dependencies=[ONLY_WRITERS])
async def unmatch(caller: SignedIn, form: Posted, budget: str, transaction: str) -> Response:
    wanted = form.parse(Unmatching, transaction_id=transaction, unlock="unlock" in form)
    with offering_unlock():
        await write(unmatch_transaction, caller, wanted, budget)
    return _onward(form, budget)


async def add(caller: Caller, budget: str, form: Form, fields: Fields) -> TransactionView:
    """A category that the form filled in by itself is left to the operation, which has all that was typed."""
    fields = await read_payees(caller, budget, fields)
    if form["category"] == form["category_settled"]:
        fields |= {"category": None, "usual_category": True}
    new = form.parse(NewTransaction, allow_duplicate="allow_duplicate" in form, **fields)
    try:
        with blaming("category", NotFound):
            return await write(create_transaction, caller, new, budget)
    except Duplicate as duplicate:
        twin = await _twin(caller, budget, duplicate)
        raise FieldError("allow_duplicate", f"{twin} Is this a second one?", 409) from None


async def read_payees(caller: Caller, budget: str, fields: Fields, transaction: str | None = None) -> Fields:
    """`transaction` is the one that the fields change, if there is just one."""

    def read() -> Fields:
        with reading(caller, budget) as context:
            account = fields.get("account", "")
            if transaction and not account:
                account = get_transaction.within(context, OneTransaction(transaction_id=transaction)).account_id
            return with_typed_payees(context, fields, account)

    return await in_worker(read)


def in_words(row: TransactionView) -> str:
    return f"{money(row.amount)} on {day(row.date)}" + (f" with {row.payee}" if row.payee else "")


@contextmanager
def offering_unlock(what: str = "This row") -> Iterator[None]:
    try:
        yield
    except Locked:
        message = f"{what}, or the other side of its transfer, is reconciled. Unlock it to go ahead."
        raise FieldError("unlock", message, 409) from None


async def _twin(caller: Caller, budget: str, duplicate: Duplicate) -> str:
    twin = await in_worker(
        lambda: get_transaction(caller, OneTransaction(transaction_id=duplicate.existing_id), budget)
    )
    return f"{twin.account} already has {in_words(twin)}."


def _onward(form: Form, budget: str) -> Response:
    return redirect(own_path(form["next"], f"/budgets/{budget}/transactions"))
