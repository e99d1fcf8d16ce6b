"""A debt's terms, and what its payments went to."""

from typing import Any

from fastapi import Request, Response

from pursefold.accounts.service import get_account
from pursefold.core.context import Context, reading
from pursefold.core.models import parse_request
from pursefold.domain.money import Currency
from pursefold.execution.preconditions import Precondition, etag
from pursefold.ledger.requests import OneAccount
from pursefold.loans.service import LoanView, NewTerms, TermsOfADay, get_loan, remove_loan_terms, set_loan_terms
from pursefold_web.ui.date_fields import typed_date
from pursefold_web.ui.editors import CHANGED_MEANWHILE
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money, percentage, redirect, render_in_budget
from pursefold_web.ui.writes import back, save, typed_amount, typed_percent

router = page_router("/budgets/{budget}/accounts/{account}")


@router.get("/loan")
def loan_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with reading(caller, budget) as context:
        one = get_account.within(context, parse_request(OneAccount, {"account": account}))
        if not one.kind.is_debt:
            return redirect(f"/budgets/{context.budget.id}/accounts/{one.id}")
        loan = _loan(context, one.id)
        values = {"date": str(context.today), "seen": etag(loan.terms)}
        for terms in (terms for terms in loan.terms if terms.in_force):
            values |= {"interest_rate": percentage(terms.interest_rate), "payment": money(terms.payment)}
            values |= {"escrow": money(terms.escrow)} if terms.escrow else {}
        return render_in_budget(request, context, "loans/page.html", account=one, loan=loan, form=Form(values))


@router.post("/terms")
def save_terms(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    def terms(context: Context) -> NewTerms:
        loan = _loan(context, account)
        typed = typed_terms(form, context.currency_of(loan.account_id))
        return form.parse(NewTerms, account=loan.account_id, date=typed_date(form), **{"escrow": 0} | typed)

    unchanged = Precondition(form["seen"], lambda context: _loan(context, account).terms, lambda _: CHANGED_MEANWHILE)
    save(set_loan_terms, caller, terms, budget, unchanged)
    return back(request, budget)


@router.post("/terms/delete")
def remove_terms(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    save(remove_loan_terms, caller, lambda _: form.parse(TermsOfADay, "date", account=account), budget)
    return back(request, budget)


def typed_terms(form: Form, currency: Currency) -> dict[str, Any]:
    """Those that are filled in."""
    rate = {"interest_rate": typed_percent(form, "interest_rate")} if form["interest_rate"].strip() else {}
    return rate | {name: typed_amount(form, name, currency) for name in ("payment", "escrow") if form[name].strip()}


def _loan(context: Context, account: str) -> LoanView:
    return get_loan.within(context, parse_request(OneAccount, {"account": account}))
