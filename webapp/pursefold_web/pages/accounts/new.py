"""Adding an account."""

from typing import Any

from fastapi import Request, Response

from pursefold.accounts.service import NewAccount, create_account
from pursefold.core.caller import Caller, require_access
from pursefold.core.context import reading
from pursefold.core.resolve import NameTaken
from pursefold.domain.errors import InvalidInput
from pursefold.domain.money import Currency
from pursefold_web.ui.date_fields import optional_date
from pursefold_web.ui.forms import Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.writes import WriterCurrency, save, typed_amount

router = page_router("/budgets/{budget}/accounts")


@router.get("/new")
def new_account_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _new_account_form(request, caller, budget, Form({"kind": "on_budget"}))


@router.post("/new")
def add_account(request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str) -> Response:
    try:
        start = typed_starting_balance(form, currency)
        wanted = form.parse(NewAccount, "name", off_budget=form["kind"] == "off_budget", **start)
        with blaming("starting_balance", InvalidInput), blaming("name", NameTaken):
            account = save(create_account, caller, wanted, budget)
    except InvalidInput as error:
        return _new_account_form(request, caller, budget, form.refused(error))
    return redirect(f"/budgets/{budget}/accounts/{account.id}")


def typed_starting_balance(form: Form, currency: Currency) -> dict[str, Any]:
    """A blank amount states nothing, whereas a zero states that the account was empty."""
    if not form["starting_balance"].strip():
        return {}
    amount = typed_amount(form, "starting_balance", currency)
    return {"starting_balance": amount, "starting_date": optional_date(form, "starting_date")}


def _new_account_form(request: Request, caller: Caller, budget: str, form: Form) -> Response:
    with reading(caller, budget) as context:
        require_access(context.access, create_account.access)
        return render_in_budget(request, context, "accounts/new.html", form.status, form=form)
