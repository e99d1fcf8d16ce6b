"""The list of accounts, and changing, closing, reopening and deleting one."""

from typing import Any

from fastapi import Request, Response

from pursefold.accounts.cards import PayoffDatePassed
from pursefold.accounts.closure import AccountNeeded, CategoryNeeded, Closing, close_account
from pursefold.accounts.revaluation import revalue_account
from pursefold.accounts.service import (
    AccountEdit,
    AccountView,
    delete_account,
    get_account,
    update_account,
)
from pursefold.core.context import Context, reading
from pursefold.core.guards import Locked
from pursefold.domain.account_kinds import AccountKind
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.money import Currency
from pursefold.ledger.requests import OneAccount
from pursefold.ledger.usage import transactions_by_account
from pursefold_web.pages.accounts.cards import typed_card
from pursefold_web.pages.accounts.new import typed_starting_balance
from pursefold_web.ui.choices import all_groups
from pursefold_web.ui.editors import Editor, as_previewed, go_to, preview, reading_to_edit
from pursefold_web.ui.forms import WHOLE_FORM, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import money, render_in_budget
from pursefold_web.ui.writes import back, save, typed_notes

router = page_router("/budgets/{budget}/accounts")


def _values(_: Context, account: AccountView) -> dict[str, Any]:
    return {
        **account.model_dump(include={"name", "kind", "off_budget", "notes", "starting_date", "due_day", "carry_debt"}),
        "starting_balance": None if account.starting_balance is None else money(account.starting_balance),
    }


_EDITOR = Editor("account", "/accounts", get_account, _values)


@router.get("")
def accounts_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        return render_in_budget(request, context, "accounts/list.html", uses=transactions_by_account(context))


@router.get("/{account}/edit")
def account_editor(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        return _EDITOR.page(request, context, account, "accounts/editor.html", uses=transactions_by_account(context))


@router.post("/{account}/edit")
def save_account(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    def read_fields(context: Context, typed: Form) -> dict[str, Any]:
        return _fields(context.currency_of(_EDITOR.find(context, account).id), typed)

    field = "starting_balance" if form["starting_balance"].strip() else WHOLE_FORM
    with (
        blaming(field, InvalidInput),
        blaming(field, Conflict),
        blaming("unlock", Locked),
        blaming("payoff_date", PayoffDatePassed),
    ):
        return _EDITOR.save_changes(request, caller, form, budget, account, update_account, read_fields)


@router.get("/{account}/close", tags=[PREVIEW])
def close_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    form, outcome, needs_category = Form(request.query_params.multi_items()), None, False
    with reading_to_edit(caller, budget) as context:
        one = _EDITOR.find(context, account)
        try:
            try:  # A category that was chosen for another account may have no place any more.
                outcome = preview(close_account, context, _closing(form, one.id, "transfer_to"))
            except CategoryNeeded:
                needs_category = True
                outcome = preview(close_account, context, _closing(form, one.id, "transfer_to", "category"))
        except (AccountNeeded, CategoryNeeded):
            pass  # The page asks.
        except (Conflict, InvalidInput) as error:
            form.refused(error)
        values = {"account": one, "form": form, "outcome": outcome, "needs_category": needs_category}
        return render_in_budget(request, context, "accounts/close.html", groups=all_groups(context), **values)


@router.post("/{account}/close")
def close(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    with blaming("transfer_to", AccountNeeded), blaming("category", CategoryNeeded):
        save(close_account, caller, _closing(form, account, "transfer_to", "category"), budget, as_previewed(form))
    return go_to(request, budget, "/accounts")


@router.post("/{account}/reopen")
def reopen(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    save(update_account, caller, form.parse(AccountEdit, account=account, closed=False), budget)
    return back(request, budget)


@router.post("/{account}/revalue")
def revalue(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    save(revalue_account, caller, form.parse(OneAccount, account=account), budget)
    return back(request, budget)


@router.get("/{account}/delete", tags=[PREVIEW])
def delete_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    return _EDITOR.delete_page(request, caller, budget, account, delete_account, "accounts/delete.html")


@router.post("/{account}/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    return _EDITOR.delete(request, caller, form, budget, account, delete_account)


def _fields(currency: Currency, form: Form) -> dict[str, Any]:
    fields = {"name": form["name"], "notes": typed_notes(form), "unlock": "unlock" in form}
    kind = {"kind": form["kind"], "off_budget": "off_budget" in form}
    if form["kind"] == AccountKind.CREDIT_CARD:
        fields |= typed_card(form, currency)
    return fields | kind | typed_starting_balance(form, currency)


def _closing(form: Form, account: str, *answers: str) -> Closing:
    return form.parse(Closing, *(name for name in answers if form[name]), account=account)
