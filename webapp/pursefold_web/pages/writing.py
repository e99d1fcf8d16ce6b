"""What the forms that change a budget share."""

from decimal import Decimal

from fastapi import Request, Response

from pursefold.domain.money import Currency
from pursefold.domain.typed_amounts import read_amount
from pursefold.services.budgets import get_budget
from pursefold.services.core.caller import Caller
from pursefold.services.core.change import changing
from pursefold.services.core.models import NoInput, RequestT
from pursefold.services.core.operation import Kind, Operation, ResultT
from pursefold.services.core.threads import in_worker
from pursefold_web.pages.forms import Form, blaming
from pursefold_web.pages.guards import previous_page
from pursefold_web.pages.rendering import redirect
from pursefold_web.pages.visits import current_locale, offer_undo


async def write(operation: Operation[RequestT, ResultT], caller: Caller, request: RequestT, budget: str) -> ResultT:
    """Runs an operation, and has the page that follows offer to undo it."""
    return await in_worker(lambda: _write(operation, caller, request, budget), writes=True)


def _write(operation: Operation[RequestT, ResultT], caller: Caller, request: RequestT, budget: str) -> ResultT:
    if operation.kind is not Kind.WRITE:
        return operation(caller, request, budget)
    with changing(caller, budget, operation.name, operation.access) as change:
        result = operation.within(change, request)
    if change.summary:
        offer_undo(change.budget.id, change.id, change.summary)
    return result


async def currency_of(caller: Caller, budget: str) -> Currency:
    """It never changes, so a form can be read before the budget is locked."""
    view = await in_worker(lambda: get_budget(caller, NoInput(), budget))
    return Currency(view.currency, view.decimals)


def typed_amount(form: Form, field: str, currency: Currency) -> Decimal:
    """A blank field is zero."""
    with blaming(field):
        return currency.to_major(read_amount(form[field].strip() or "0", currency, current_locale().decimal_mark))


def back(request: Request, budget: str) -> Response:
    return redirect(previous_page(request, f"/budgets/{budget}"))
