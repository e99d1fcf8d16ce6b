"""One link's page, on which an owner chooses the account that each bank account feeds."""

from functools import partial

from fastapi import Request, Response

from pursefold.domain.errors import InvalidInput
from pursefold.services.banks.links import about_provider, find_accounts
from pursefold.services.banks.mapping import HISTORY, Choice, map_accounts
from pursefold.services.banks.notices import confirm_balance, dismiss_gaps, dismiss_skipped
from pursefold.services.banks.stored import read_owned_link
from pursefold.services.banks.views import owned_link_view
from pursefold.services.core.context import reading
from pursefold.services.core.threads import in_worker
from pursefold_web.pages.banks.overview import announce, browser_of
from pursefold_web.pages.forms import Form, Posted, blaming
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.rendering import redirect, render_in_budget
from pursefold_web.pages.typed_dates import optional_date
from pursefold_web.pages.visits import offer_undo, say
from pursefold_web.pages.writing import WriterCurrency, typed_amount

router = page_router("/budgets/{budget}/banks/{link}")

_NEW, _NEW_OFF_BUDGET = "new", "new_off_budget"


@router.get("")
def link_page(request: Request, caller: SignedIn, budget: str, link: str) -> Response:
    with reading(caller, budget) as context:
        view = owned_link_view(context, link)
        values = {"link": view, "about": about_provider(view.provider), "earliest": context.today - HISTORY}
        return render_in_budget(request, context, "banks/link.html", **values)


@router.post("/accounts")
async def save_accounts(request: Request, caller: SignedIn, form: Posted, budget: str, link: str) -> Response:
    await in_worker(partial(read_owned_link, caller, budget, link))
    choices = [_choice(form, bank_account) for bank_account in dict.fromkeys(form.all("bank_account"))]
    synced = await in_worker(partial(map_accounts, caller, budget, link, choices, browser_of(request)), writes=True)
    if synced.accounts:
        announce(budget, synced)
    else:
        say("Saved.")
    return redirect(f"/budgets/{budget}/banks")


@router.post("/find")
async def look_again(caller: SignedIn, budget: str, link: str) -> Response:
    await in_worker(partial(find_accounts, caller, budget, link), writes=True)
    return redirect(f"/budgets/{budget}/banks/{link}")


@router.post("/dismiss")
async def dismiss(caller: SignedIn, budget: str, link: str) -> Response:
    await in_worker(partial(dismiss_gaps, caller, budget, link), writes=True)
    return redirect(f"/budgets/{budget}/banks")


@router.post("/skipped/dismiss")
async def dismiss_left_out(caller: SignedIn, form: Posted, budget: str, link: str) -> Response:
    await in_worker(partial(dismiss_skipped, caller, budget, link, form["bank_account"]), writes=True)
    return redirect(f"/budgets/{budget}/banks")


@router.post("/balance")
async def confirm(caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, link: str) -> Response:
    await in_worker(partial(read_owned_link, caller, budget, link))
    if not form["balance"].strip():
        with blaming("balance"):
            raise InvalidInput("Enter the account's balance.")
    balance = typed_amount(form, "balance", currency)
    change = await in_worker(partial(confirm_balance, caller, budget, link, form["bank_account"], balance), writes=True)
    if change.summary:
        offer_undo(budget, change.id, change.summary)
    else:
        say("Saved.")
    return redirect(f"/budgets/{budget}/banks")


def _choice(form: Form, bank_account: str) -> Choice:
    target = form[f"to-{bank_account}"]
    is_new = target in (_NEW, _NEW_OFF_BUDGET)
    return form.parse(
        Choice,
        bank_account=bank_account,
        account=None if is_new else target or None,
        new=is_new,
        off_budget=target == _NEW_OFF_BUDGET,
        first_day=optional_date(form, f"from-{bank_account}"),
        reverse_signs=bool(form[f"reverse-{bank_account}"]),
    )
