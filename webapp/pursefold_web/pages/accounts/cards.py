"""A credit card's fields in the forms of an account, and paying it."""

from typing import Any

from fastapi import Request, Response

from pursefold.accounts.service import get_account
from pursefold.budgeting.card_dates import scheduled_payment
from pursefold.budgeting.card_payments import CardPayment, pay_card, usual_payment
from pursefold.budgeting.cards import card_views, resolve_card
from pursefold.core.context import Context
from pursefold.core.models import parse_request
from pursefold.domain.errors import Duplicate
from pursefold.domain.money import Currency
from pursefold.ledger.requests import OneAccount
from pursefold_web.ui.date_fields import optional_date
from pursefold_web.ui.editors import go_to, reading_to_edit
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money, render_in_budget
from pursefold_web.ui.writes import save, typed_amount

router = page_router("/budgets/{budget}/accounts")

_PAGES_TO_RETURN_TO = {"budget": "", "home": "/home"}


@router.get("/{account}/pay")
def pay_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = get_account.within(context, parse_request(OneAccount, {"account": account}))
        usual, came_from = usual_payment(context, one.id), request.query_params.get("from", "")
        fields = {"amount": money(usual.amount) if usual.amount else "", "from_account": usual.from_account_id or ""}
        return render_in_budget(
            request,
            context,
            "accounts/pay.html",
            account=one,
            card=next((card for card in card_views(context) if card.account_id == one.id), None),
            scheduled=scheduled_payment(context, one.id),
            form=Form(fields | {"date": context.today.isoformat(), "from": came_from}),
            leave=_page_after(came_from, one.id),
        )


@router.post("/{account}/pay")
def pay(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    def payment(context: Context) -> CardPayment:
        card = resolve_card(context, account)
        if (amount := typed_amount(form, "amount", context.currency_of(card.id))) <= 0:
            raise FieldError("amount", "Give an amount above zero.")
        fields = {"date": optional_date(form, "date"), "allow_duplicate": "allow_duplicate" in form}
        return form.parse(CardPayment, "from_account", account=card.id, amount=amount, **fields)

    with blaming("allow_duplicate", Duplicate):
        paid = save(pay_card, caller, payment, budget)
    return go_to(request, budget, _page_after(form["from"], paid.account_id))


def typed_card(form: Form, _: Currency) -> dict[str, Any]:
    carries = bool(form["carry_debt"]) and "off_budget" not in form
    payoff_date = optional_date(form, "payoff_date") if carries else None
    return {"due_day": form["due_day"] or None, "carry_debt": carries, "payoff_date": payoff_date}


def _page_after(came_from: str, account_id: str) -> str:
    return _PAGES_TO_RETURN_TO.get(came_from, f"/accounts/{account_id}")
