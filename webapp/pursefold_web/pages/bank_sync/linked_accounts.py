"""One link's page, on which an owner chooses the account that each bank account feeds."""

from fastapi import Request, Response

from pursefold.bank_sync.linked_accounts import HISTORY, Choice, map_accounts
from pursefold.bank_sync.links import about_provider, find_accounts
from pursefold.bank_sync.notices import confirm_balance, dismiss_gaps, dismiss_skipped
from pursefold.bank_sync.queries import read_owned_link
from pursefold.bank_sync.views import owned_link_view
from pursefold.core.context import reading
from pursefold.core.shares import Load
from pursefold.domain.messages import message
from pursefold_web.pages.bank_sync.overview import announce, browser_of
from pursefold_web.ui.date_fields import optional_date
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import FieldError, Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.visits import offer_undo, say
from pursefold_web.ui.writes import WriterCurrency, typed_amount

router = page_router("/budgets/{budget}/banks/{link}")

# The choices of a new account, and whether each is off budget. The first leaves that to its kind.
_NEW = {"new": None, "new_off_budget": True, "new_on_budget": False}


@router.get("")
def link_page(request: Request, caller: SignedIn, budget: str, link: str) -> Response:
    with reading(caller, budget) as context:
        view = owned_link_view(context, link)
        values = {"link": view, "about": about_provider(view.provider), "earliest": context.today - HISTORY}
        return render_in_budget(request, context, "bank_sync/link.html", **values)


@router.post("/accounts")
def save_accounts(request: Request, caller: SignedIn, form: Posted, budget: str, link: str) -> Response:
    read_owned_link(caller, budget, link)
    choices = [_choice(form, bank_account) for bank_account in dict.fromkeys(form.all("bank_account"))]
    with once(caller.site):
        synced = map_accounts(caller, budget, link, choices, browser_of(request))
    if synced.accounts:
        announce(budget, synced)
    else:
        say(message("Saved."))
    return redirect(f"/budgets/{budget}/banks")


@router.post("/find", tags=[Load.CALLS_OUT])
def look_again(caller: SignedIn, budget: str, link: str) -> Response:
    with once(caller.site):
        find_accounts(caller, budget, link)
    return redirect(f"/budgets/{budget}/banks/{link}")


@router.post("/dismiss")
def dismiss(caller: SignedIn, budget: str, link: str) -> Response:
    with once(caller.site):
        dismiss_gaps(caller, budget, link)
    return redirect(f"/budgets/{budget}/banks")


@router.post("/skipped/dismiss")
def dismiss_skipped_transactions(caller: SignedIn, form: Posted, budget: str, link: str) -> Response:
    with once(caller.site):
        dismiss_skipped(caller, budget, link, form["bank_account"])
    return redirect(f"/budgets/{budget}/banks")


@router.post("/balance")
def confirm(caller: SignedIn, _: WriterCurrency, form: Posted, budget: str, link: str) -> Response:
    with reading(caller, budget) as context:
        fed = {one.id: one.account_id for one in owned_link_view(context, link).accounts}
        currency = context.currency_of(fed.get(form["bank_account"]))
    if not form["balance"].strip():
        raise FieldError("balance", "Enter the account's balance.")
    balance = typed_amount(form, "balance", currency)
    with once(caller.site):
        change = confirm_balance(caller, budget, link, form["bank_account"], balance)
    if change.is_recorded:
        offer_undo(budget, change.id, change.summary)
    else:
        say(message("Saved."))
    return redirect(f"/budgets/{budget}/banks")


def _choice(form: Form, bank_account: str) -> Choice:
    target = form[f"to-{bank_account}"]
    is_new = target in _NEW
    return form.parse(
        Choice,
        bank_account=bank_account,
        account=None if is_new else target or None,
        new=is_new,
        off_budget=_NEW.get(target),
        first_day=optional_date(form, f"from-{bank_account}"),
        reverse_signs=bool(form[f"reverse-{bank_account}"]),
    )
