"""What the forms that change a budget share."""

from decimal import Decimal

from fastapi import Request, Response

from pursefold.domain.money import Currency
from pursefold.domain.typed_amounts import read_amount
from pursefold.services.budgets import get_budget
from pursefold.services.core.caller import Caller
from pursefold.services.core.models import NoInput, RequestT
from pursefold.services.core.operation import Operation, ResultT
from pursefold.services.core.threads import in_worker
from pursefold_web.pages.forms import Form, blaming
from pursefold_web.pages.guards import previous_page
from pursefold_web.pages.rendering import redirect


async def write(operation: Operation[RequestT, ResultT], caller: Caller, request: RequestT, budget: str) -> ResultT:
    return await in_worker(lambda: operation(caller, request, budget), writes=True)


async def currency_of(caller: Caller, budget: str) -> Currency:
    """It never changes, so a form can be read before the budget is locked."""
    view = await in_worker(lambda: get_budget(caller, NoInput(), budget))
    return Currency(view.currency, view.decimals)


def typed_amount(form: Form, field: str, currency: Currency) -> Decimal:
    """A blank field is zero."""
    with blaming(field):
        return currency.to_major(read_amount(form[field].strip() or "0", currency))


def back(request: Request, budget: str) -> Response:
    return redirect(previous_page(request, f"/budgets/{budget}"))
