"""Payees: finding, renaming, merging and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.core.context import Context, reading
from pursefold.core.models import checked_name, parse_request
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.text import name_key
from pursefold.ledger.aliases import AliasTaken
from pursefold.ledger.usage import transactions_by_payee
from pursefold.payees.merge import PayeeMerge, merge_payees, payees_alike
from pursefold.payees.service import (
    OnePayee,
    PayeeEdit,
    PayeeQuery,
    PayeeToDelete,
    PayeeView,
    PayeeWithAliases,
    delete_payee,
    get_payee,
    list_payees,
    update_payee,
)
from pursefold_web.ui.editors import (
    filled,
    go_to,
    preview,
    reading_to_edit,
    require_unchanged,
    takes_the_lock,
    what_it_will_do,
)
from pursefold_web.ui.forms import FieldError, Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import saving

router = page_router("/budgets/{budget}/payees")

_PER_PAGE = 100


@router.get("")
def payees_page(request: Request, caller: SignedIn, budget: str, search: str = "", cursor: str = "") -> Response:
    with reading(caller, budget) as context:
        query = parse_request(PayeeQuery, {"name_contains": search, "cursor": cursor, "limit": _PER_PAGE})
        page = list_payees.within(context, query)
        return render_in_budget(
            request,
            context,
            "payees/list.html",
            page=page,
            search=search,
            is_first_page=not cursor,
            uses=transactions_by_payee(context, [one.id for one in page.items]),
            alike=[] if search or cursor else payees_alike(context),
        )


@router.get("/merge")
@takes_the_lock
def merging_page(request: Request, caller: SignedIn, budget: str) -> Response:
    asked, sentence = Form(request.query_params.multi_items()), None
    with reading_to_edit(caller, budget) as context:
        chosen = [_payee(context, id_) for id_ in dict.fromkeys(asked.all("payee")[:_PER_PAGE])]
        uses = transactions_by_payee(context, [one.id for one in chosen])
        chosen.sort(key=lambda one: -uses[one.id])
        form = Form({"into": asked["into"] or (chosen[0].id if chosen else ""), "name": asked["name"]})
        if len(chosen) > 1:
            try:
                sentence = what_it_will_do(preview(merge_payees, context, _merge([one.id for one in chosen], form)))
            except InvalidInput as refusal:
                form.refused(refusal)
        return render_in_budget(
            request, context, "payees/merge.html", chosen=chosen, uses=uses, form=form, sentence=sentence
        )


@router.post("/merge")
@takes_the_lock
def merge(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with saving(merge_payees, caller, budget) as change:
        merge_payees.within(change, _merge(form.all("payee"), form))
    return go_to(request, budget, "/payees")


@router.get("/{payee}/edit")
def payee_editor(request: Request, caller: SignedIn, budget: str, payee: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _payee(context, payee)
        return render_in_budget(request, context, "payees/editor.html", payee=one, form=filled(_fields(one)))


@router.post("/{payee}/edit")
@takes_the_lock
def edit_payee(request: Request, caller: SignedIn, form: Posted, budget: str, payee: str) -> Response:
    with saving(update_payee, caller, budget) as change:
        one = _payee(change, payee)
        require_unchanged(form, _fields(one))
        edit = form.parse(PayeeEdit, payee=one.id, name=form["name"], **_alias_changes(one, form))
        try:
            update_payee.within(change, edit)
        except AliasTaken as refusal:
            raise FieldError("aliases", str(refusal), 409) from None
        except Conflict:
            raise FieldError("name", "Another payee has that name. Tick both in the list to merge them.", 409) from None
    return go_to(request, budget, "/payees")


@router.get("/{payee}/delete")
@takes_the_lock
def deleting_page(request: Request, caller: SignedIn, budget: str, payee: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _payee(context, payee)
        sentence = what_it_will_do(preview(delete_payee, context, _deletion(one)))
        return render_in_budget(request, context, "ui/delete.html", one=one, sentence=sentence, leave="/payees")


@router.post("/{payee}/delete")
@takes_the_lock
def delete(request: Request, caller: SignedIn, budget: str, payee: str) -> Response:
    with saving(delete_payee, caller, budget) as change:
        delete_payee.within(change, _deletion(_payee(change, payee)))
    return go_to(request, budget, "/payees")


def _payee(context: Context, reference: str) -> PayeeWithAliases:
    return get_payee.within(context, parse_request(OnePayee, {"payee": reference}))


def _fields(payee: PayeeWithAliases) -> dict[str, str]:
    return {"name": payee.name, "aliases": "\n".join(payee.aliases)}


def _alias_changes(payee: PayeeWithAliases, form: Form) -> dict[str, Any]:
    try:
        typed = [checked_name(line) for line in form["aliases"].splitlines() if line.strip()]
    except ValueError as fault:
        raise FieldError("aliases", fault.args[0]) from None
    # One that becomes the name goes by itself.
    kept = {name_key(text) for text in (*typed, form["name"])}
    return {
        "add_aliases": [text for text in typed if text not in payee.aliases],
        "remove_aliases": [text for text in payee.aliases if name_key(text) not in kept],
    }


def _merge(payee_ids: list[str], form: Form) -> PayeeMerge:
    """A name that was typed wins over the one that is ticked."""
    return form.parse(PayeeMerge, payees=payee_ids, into=form["name"].strip() or form["into"])


def _deletion(payee: PayeeView) -> PayeeToDelete:
    return PayeeToDelete(payee=payee.id, confirm=True, confirm_name=payee.name)
