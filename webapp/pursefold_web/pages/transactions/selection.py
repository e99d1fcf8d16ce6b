"""Changing the selected rows, and keeping the filter that found them."""

from typing import Any

from fastapi import Request, Response

from pursefold.domain.errors import Conflict, NotFound
from pursefold.domain.messages import counted
from pursefold.ledger.filters import RegisterFilter
from pursefold.transactions.bulk_edits import BulkDelete, BulkEdit, delete_transactions, update_transactions
from pursefold.transactions.review import Acceptance, accept_transactions
from pursefold.transactions.saved_filters import FilterToDelete, NewFilter, create_saved_filter, delete_saved_filter
from pursefold_web.pages.transactions.entry import offering_unlock, read_payees
from pursefold_web.pages.transactions.form import typed_tags
from pursefold_web.ui.date_fields import typed_date
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.visits import say
from pursefold_web.ui.writes import ONLY_WRITERS, back, write

router = page_router("/budgets/{budget}")
router.dependencies.append(ONLY_WRITERS)


@router.post("/selection")
async def edit_selection(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    fields: dict[str, Any] = {
        name: form[name].strip() for name in ("category", "payee", "notes", "account", "cleared") if name in form
    }
    fields = await read_payees(caller, budget, fields)
    if "date" in form:
        fields["date"] = typed_date(form)
    fields["remove_tags" if "remove" in form else "add_tags"] = typed_tags(form["tags"])
    edit = form.parse(BulkEdit, transaction_ids=selected(form), unlock="unlock" in form, **fields)
    with offering_unlock("A selected row"), blaming("category", NotFound):
        outcome = await write(update_transactions, caller, edit, budget)
    if outcome.left_alone:
        left = counted(outcome.left_alone, "split, transfer or off-budget row", "splits, transfers or off-budget rows")
        say(f"Filed {counted(outcome.done, 'transaction')}, and left {left} alone.")
    return back(request, budget)


@router.post("/selection/accept")
async def accept_selection(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    outcome = await write(accept_transactions, caller, form.parse(Acceptance, transaction_ids=selected(form)), budget)
    unfiled = f" Still without a category: {outcome.still_uncategorized:,}." if outcome.still_uncategorized else ""
    say(f"Marked {counted(outcome.accepted, 'transaction')} as reviewed.{unfiled}")
    return back(request, budget)


@router.post("/selection/delete")
async def delete_selection(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    wanted = form.parse(BulkDelete, transaction_ids=selected(form), confirm=True, unlock="unlock" in form)
    with offering_unlock("A selected row"):
        await write(delete_transactions, caller, wanted, budget)
    return back(request, budget)


@router.post("/filters")
async def save_filter(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    wanted = form.parse(RegisterFilter, *(name for name in RegisterFilter.model_fields if form[name]))
    with blaming("name", Conflict):
        await write(create_saved_filter, caller, form.parse(NewFilter, "name", filter=wanted), budget)
    return back(request, budget)


@router.post("/filters/delete")
async def delete_filter(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    await write(delete_saved_filter, caller, form.parse(FilterToDelete, "saved_filter", confirm=True), budget)
    return back(request, budget)


def selected(form: Form) -> list[str]:
    if not form.all("row"):
        raise FieldError("", "Select a row first.")
    return form.all("row")
