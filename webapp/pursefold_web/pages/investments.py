"""Updating what an investment or a property is worth."""

from fastapi import Request, Response

from pursefold.accounts.service import get_account
from pursefold.core.context import Context
from pursefold.core.models import parse_request
from pursefold.investments.service import NewValue, update_account_value
from pursefold.ledger.requests import OneAccount
from pursefold_web.ui.date_fields import typed_date
from pursefold_web.ui.forms import FieldError, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.writes import back, save, typed_amount

router = page_router("/budgets/{budget}/accounts/{account}")


@router.post("/value")
def update_value(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    def new_value(context: Context) -> NewValue:
        account_id = get_account.within(context, parse_request(OneAccount, {"account": account})).id
        if not form["value"].strip():
            raise FieldError("value", "This must be filled in.")
        value = typed_amount(form, "value", context.currency_of(account_id))
        return form.parse(NewValue, account=account_id, value=value, date=typed_date(form))

    save(update_account_value, caller, new_value, budget)
    return back(request, budget)
