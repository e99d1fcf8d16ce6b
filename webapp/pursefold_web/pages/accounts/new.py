"""Adding an account."""

from collections.abc import Callable
from typing import Any

from fastapi import Request, Response

from pursefold.accounts.cards import PayoffDatePassed
from pursefold.accounts.service import NewAccount, create_account
from pursefold.core.caller import Caller, require_access
from pursefold.core.context import reading
from pursefold.core.resolve import NameTaken
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.errors import InvalidInput
from pursefold.domain.loans import BadTerms
from pursefold.domain.money import Currency
from pursefold_web.pages.accounts.cards import typed_card
from pursefold_web.pages.budgets.overview import currency_choices
from pursefold_web.pages.loans import typed_terms
from pursefold_web.ui.date_fields import optional_date
from pursefold_web.ui.forms import Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.writes import WriterCurrency, save, typed_amount

router = page_router("/budgets/{budget}/accounts")

# Each reads, from the form, the fields of the request that only one kind has.
_FIELDS_OF_KIND: dict[AccountKind, Callable[[Form, Currency], dict[str, Any]]] = {
    AccountKind.CREDIT_CARD: typed_card,
    AccountKind.LOAN: typed_terms,
}


@router.get("/new")
def new_account_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _new_account_form(request, caller, budget, None)


@router.post("/new")
def add_account(request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str) -> Response:
    try:
        wanted = _typed_account(form, currency)
        with (
            blaming(_balance_field(wanted.kind), InvalidInput),
            blaming("name", NameTaken),
            blaming("payoff_date", PayoffDatePassed),
            blaming("payment", BadTerms),
        ):
            account = save(create_account, caller, wanted, budget)
    except InvalidInput as error:
        return _new_account_form(request, caller, budget, form.refused(error))
    return redirect(f"/budgets/{budget}/accounts/{account.id}")


def typed_starting_balance(form: Form, currency: Currency, field: str = "starting_balance") -> dict[str, Any]:
    """A blank amount states nothing, whereas a zero states that the account was empty."""
    if not form[field].strip():
        return {}
    amount = typed_amount(form, field, currency)
    balance = -abs(amount) if field == "owed" else amount  # Banks write a debt with a minus or without.
    return {"starting_balance": balance, "starting_date": optional_date(form, "starting_date")}


def _typed_account(form: Form, currency: Currency) -> NewAccount:
    """The form also sends the fields that the chosen kind hides. Those are left out."""
    kind = form.parse(NewAccount, "name", "kind").kind
    if form["currency"] not in ("", currency.code):
        with blaming("currency"):
            currency = Currency.from_code(form["currency"])
    off_budget = "on_budget" not in form if kind.is_usually_off_budget else "off_budget" in form
    fields = typed_starting_balance(form, currency, _balance_field(kind))
    if kind in _FIELDS_OF_KIND:
        fields |= _FIELDS_OF_KIND[kind](form, currency)
    return form.parse(NewAccount, "name", kind=kind, currency=currency.code, off_budget=off_budget, **fields)


def _balance_field(kind: AccountKind) -> str:
    return "owed" if kind.is_debt else "starting_balance"


def _new_account_form(request: Request, caller: Caller, budget: str, form: Form | None) -> Response:
    with reading(caller, budget) as context:
        require_access(context.access, create_account.access)
        form = form or Form({"kind": AccountKind.CHECKING, "currency": context.currency.code})
        currencies = currency_choices(context.currency.code)
        return render_in_budget(request, context, "accounts/new.html", form.status, form=form, currencies=currencies)
