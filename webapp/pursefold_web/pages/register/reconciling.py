"""The bar that compares an account's cleared rows with the bank's figure, and locks them."""

from typing import NamedTuple

from fastapi import Response

from pursefold.domain.errors import InvalidInput, NotFound
from pursefold.domain.money import Currency
from pursefold.domain.text import counted
from pursefold.services.accounts import AccountView, OneAccount, get_account
from pursefold.services.core.context import Context
from pursefold.services.core.models import parse_request
from pursefold.services.core.threads import in_worker
from pursefold.services.reconciling.adjusting import Adjustment, adjust_and_lock
from pursefold.services.reconciling.gaps import BankFigure, Gap, reconcile_account
from pursefold.services.upkeep.settling import Statement, lock_reconciliation
from pursefold_web.pages.forms import FieldRefusal, Form, Posted, blaming
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.register.addresses import Address
from pursefold_web.pages.register.typed_rows import Fields
from pursefold_web.pages.rendering import day, money, redirect
from pursefold_web.pages.typed_dates import typed_date
from pursefold_web.pages.visits import say
from pursefold_web.pages.writing import WriterCurrency, typed_amount, write

router = page_router("/budgets/{budget}/accounts/{account}")


class Reconciliation(NamedTuple):
    form: Form
    gap: Gap | None  # once the bank's figure is known


def reconciliation_of(context: Context, account: AccountView, address: Address) -> Reconciliation:
    form = Form({"as_of": context.today.isoformat()} | address.place)
    if not form["bank"]:
        return Reconciliation(form, None)
    try:
        figure = form.parse(BankFigure, **_statement(form, context.currency, account.id))
        if context.day(figure.as_of) > context.today:
            raise FieldRefusal("as_of", "This is after today. Give the date of the bank's figure.")
        return Reconciliation(form, reconcile_account.within(context, figure))
    except InvalidInput as refusal:
        return Reconciliation(form.refused(refusal), None)


@router.post("/reconcile")
async def lock(caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, account: str) -> Response:
    found = await in_worker(lambda: get_account(caller, parse_request(OneAccount, {"account": account}), budget))
    statement = _statement(form, currency, found.id)
    if "difference" in form:
        adjustment = form.parse(Adjustment, "difference", category=form["category"].strip() or None, **statement)
        with blaming("category", NotFound):
            done = await write(adjust_and_lock, caller, adjustment, budget)
    else:
        done = await write(lock_reconciliation, caller, form.parse(Statement, **statement), budget)
    say(f"Reconciled at {money(done.balance)} on {day(done.as_of)}. Locked {counted(done.locked, 'transaction')}.")
    return redirect(f"/budgets/{budget}/accounts/{found.id}")


def _statement(form: Form, currency: Currency, account_id: str) -> Fields:
    return {
        "account": account_id,
        "expected_balance": typed_amount(form, "bank", currency),
        "as_of": typed_date(form, "as_of"),
        "balance_counts": "cleared_only",
    }
