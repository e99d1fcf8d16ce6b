"""The list of accounts, and changing, closing, reopening and deleting one."""

from typing import Any

from fastapi import Request, Response

from pursefold.accounts.closure import Closing, close_account
from pursefold.accounts.service import (
    AccountEdit,
    AccountToDelete,
    AccountView,
    delete_account,
    get_account,
    list_accounts,
    update_account,
)
from pursefold.core.context import Context, reading
from pursefold.core.models import NoInput, parse_request
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.ledger.requests import OneAccount
from pursefold.ledger.usage import transactions_by_account
from pursefold_web.pages.accounts.new import typed_starting_balance
from pursefold_web.ui.choices import all_groups
from pursefold_web.ui.editors import (
    filled,
    go_to,
    preview,
    reading_to_edit,
    require_unchanged,
    takes_the_lock,
    what_it_will_do,
)
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money, render_in_budget
from pursefold_web.ui.writes import back, saving, typed_notes

router = page_router("/budgets/{budget}/accounts")


@router.get("")
def accounts_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        return render_in_budget(request, context, "accounts/list.html", uses=transactions_by_account(context))


@router.get("/{account}/edit")
def account_editor(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _account(context, account)
        is_empty = not transactions_by_account(context)[one.id]
        return render_in_budget(
            request, context, "accounts/editor.html", account=one, is_empty=is_empty, form=filled(_values(one))
        )


@router.post("/{account}/edit")
@takes_the_lock
def save_account(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    with saving(update_account, caller, budget) as change:
        one = _account(change, account)
        require_unchanged(form, _values(one))
        off_budget = form["kind"] == "off_budget" if "kind" in form else None
        start = typed_starting_balance(form, change.currency)
        edit = form.parse(AccountEdit, "name", account=one.id, notes=typed_notes(form), off_budget=off_budget, **start)
        with blaming("name", Conflict):
            update_account.within(change, edit)
    return go_to(request, budget, "/accounts")


@router.get("/{account}/close")
@takes_the_lock
def closing_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    form, outcome = Form(request.query_params.multi_items()), None
    with reading_to_edit(caller, budget) as context:
        one = _account(context, account)
        try:
            outcome = preview(close_account, context, _closing(context, one, form))
        except _Unanswered:
            pass
        except (Conflict, InvalidInput) as refusal:
            form.refused(refusal)
        return render_in_budget(
            request,
            context,
            "accounts/close.html",
            account=one,
            form=form,
            outcome=outcome,
            needs_category=_crosses_the_budget(context, one, form["transfer_to"]),
            groups=all_groups(context),
        )


@router.post("/{account}/close")
@takes_the_lock
def close(request: Request, caller: SignedIn, form: Posted, budget: str, account: str) -> Response:
    with saving(close_account, caller, budget) as change:
        close_account.within(change, _closing(change, _account(change, account), form))
    return go_to(request, budget, "/accounts")


@router.post("/{account}/reopen")
@takes_the_lock
def reopen(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with saving(update_account, caller, budget) as change:
        update_account.within(change, AccountEdit(account=_account(change, account).id, closed=False))
    return back(request, budget)


@router.get("/{account}/delete")
@takes_the_lock
def deleting_page(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _account(context, account)
        outcome = preview(delete_account, context, _deletion(one))
        return render_in_budget(
            request, context, "accounts/delete.html", one=one, outcome=outcome, sentence=what_it_will_do(outcome)
        )


@router.post("/{account}/delete")
@takes_the_lock
def delete(request: Request, caller: SignedIn, budget: str, account: str) -> Response:
    with saving(delete_account, caller, budget) as change:
        delete_account.within(change, _deletion(_account(change, account)))
    return go_to(request, budget, "/accounts")


class _Unanswered(FieldError):
    """A question that the page asks, and that a preview can wait for."""


def _account(context: Context, reference: str) -> AccountView:
    return get_account.within(context, parse_request(OneAccount, {"account": reference}))


def _values(account: AccountView) -> dict[str, Any]:
    return {
        **account.model_dump(include={"name", "notes", "starting_date"}),
        "kind": "off_budget" if account.off_budget else "on_budget",
        "starting_balance": None if account.starting_balance is None else money(account.starting_balance),
    }


def _closing(context: Context, account: AccountView, form: Form) -> Closing:
    if not account.balance:
        return Closing(account=account.id)
    if not form["transfer_to"]:
        raise _Unanswered("transfer_to", "Choose where the balance goes.")
    needs_category = _crosses_the_budget(context, account, form["transfer_to"])
    if needs_category and not form["category"]:
        raise _Unanswered("category", "Choose a category for it.")
    return form.parse(Closing, "transfer_to", account=account.id, category=form["category"] if needs_category else None)


def _crosses_the_budget(context: Context, account: AccountView, heir_id: str) -> bool:
    others = list_accounts.within(context, NoInput()).items
    return any(one.id == heir_id and one.off_budget != account.off_budget for one in others)


def _deletion(account: AccountView) -> AccountToDelete:
    return AccountToDelete(account=account.id, confirm=True, confirm_name=account.name)
