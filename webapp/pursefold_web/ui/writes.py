"""What the forms that change a budget share."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from pursefold.categories.groups import OneGroup, get_group
from pursefold.categories.service import OneCategory, get_category
from pursefold.core.caller import Caller, require_access
from pursefold.core.change import Change, changing
from pursefold.core.context import reading
from pursefold.core.models import RequestT, parse_request
from pursefold.core.operation import Kind, Operation, ResultT
from pursefold.core.threads import in_worker
from pursefold.domain.access import Access
from pursefold.domain.money import Currency
from pursefold.domain.typed_amounts import read_amount
from pursefold.transactions.search import OneTransaction, get_transaction
from pursefold_web.ui.forms import Form, blaming
from pursefold_web.ui.guards import SignedIn, previous_page
from pursefold_web.ui.pages import redirect
from pursefold_web.ui.visits import current_locale, offer_undo


def admit_writer(request: Request, caller: SignedIn, budget: str) -> Currency:
    """Refuses an unknown id in the address, and a viewer, before a form is judged. Gives the currency to read it in."""
    named = request.path_params
    with reading(caller, budget) as context:
        if "category" in named:
            get_category.within(context, parse_request(OneCategory, {"category": named["category"]}))
        if "group" in named:
            get_group.within(context, parse_request(OneGroup, {"group": named["group"]}))
        if "transaction" in named:
            get_transaction.within(context, parse_request(OneTransaction, {"transaction_id": named["transaction"]}))
        require_access(context.access, Access.WRITE)
        return context.currency


ONLY_WRITERS = Depends(admit_writer)
WriterCurrency = Annotated[Currency, ONLY_WRITERS]


async def write(operation: Operation[RequestT, ResultT], caller: Caller, request: RequestT, budget: str) -> ResultT:
    """Runs an operation, and has the page that follows offer to undo it."""
    return await in_worker(lambda: _write(operation, caller, request, budget), writes=True)


def _write(operation: Operation[RequestT, ResultT], caller: Caller, request: RequestT, budget: str) -> ResultT:
    if operation.kind is not Kind.WRITE:
        return operation(caller, request, budget)
    with saving(operation, caller, budget) as change:
        return operation.within(change, request)


@contextmanager
def saving(operation: Operation[Any, Any], caller: Caller, budget: str) -> Iterator[Change]:
    """Like `write`, for a form that is judged against the stored row, under the lock."""
    with changing(caller, budget, operation.name, operation.access) as change:
        yield change
    if change.is_recorded:
        offer_undo(change.budget.id, change.id, change.summary)


def typed_amount(form: Form, field: str, currency: Currency) -> Decimal:
    """A blank field is zero."""
    with blaming(field):
        return currency.to_major(read_amount(form[field].strip() or "0", currency, current_locale().decimal_mark))


def typed_notes(form: Form) -> str:
    """Browsers send each line break as two characters."""
    return form["notes"].replace("\r\n", "\n")


def back(request: Request, budget: str) -> Response:
    return redirect(previous_page(request, f"/budgets/{budget}"))
