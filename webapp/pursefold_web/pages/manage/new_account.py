"""Adding an account."""

from functools import partial

from fastapi import Request, Response

from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.services.accounts import NewAccount, create_account
from pursefold.services.core.caller import Caller, require_access
from pursefold.services.core.context import reading
from pursefold.services.core.threads import in_worker
from pursefold_web.pages.forms import Form, Posted, blaming
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.rendering import redirect, render_in_budget
from pursefold_web.pages.writing import WriterCurrency, typed_amount, write

router = page_router("/budgets/{budget}/accounts")


@router.get("/new")
def new_account_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _new_account_form(request, caller, budget, Form({"kind": "on_budget"}))


@router.post("/new")
async def add_account(
    request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str
) -> Response:
    try:
        balance = typed_amount(form, "starting_balance", currency)
        wanted = form.parse(NewAccount, "name", off_budget=form["kind"] == "off_budget", starting_balance=balance)
        with blaming("name", Conflict):
            account = await write(create_account, caller, wanted, budget)
    except InvalidInput as refusal:
        return await in_worker(partial(_new_account_form, request, caller, budget, form.refused(refusal)))
    return redirect(f"/budgets/{budget}/accounts/{account.id}")


def _new_account_form(request: Request, caller: Caller, budget: str, form: Form) -> Response:
    with reading(caller, budget) as context:
        require_access(context.access, create_account.access)
        return render_in_budget(request, context, "accounts/new.html", form.status, form=form)
