"""Payees: finding, renaming, cleaning up, merging and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.core.context import Context, reading
from pursefold.core.models import checked_name, parse_request
from pursefold.core.resolve import NameTaken
from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import name_key
from pursefold.ledger.aliases import AliasTaken
from pursefold.ledger.usage import transactions_by_payee
from pursefold.payees.clean_up import PayeeCleanUp, PayeeToRename, clean_up_payees, proposed_names
from pursefold.payees.merge import PayeeMerge, merge_payees, payees_alike
from pursefold.payees.service import (
    PayeeEdit,
    PayeeQuery,
    PayeeWithAliases,
    delete_payee,
    get_payee,
    list_payees,
    update_payee,
)
from pursefold_web.ui.editors import Editor, as_previewed, go_to, preview, reading_to_edit, will_merge
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import save

router = page_router("/budgets/{budget}/payees")

_PER_PAGE = 100
_MOST_TO_CLEAN_UP = 500


def _values(_: Context, payee: PayeeWithAliases) -> dict[str, str]:
    return {"name": payee.name, "aliases": "\n".join(payee.aliases)}


_EDITOR = Editor("payee", "/payees", get_payee, _values)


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


@router.get("/merge", tags=[PREVIEW])
def merge_page(request: Request, caller: SignedIn, budget: str) -> Response:
    asked, sentence = Form(request.query_params.multi_items()), None
    with reading_to_edit(caller, budget) as context:
        chosen = [_EDITOR.find(context, id_) for id_ in dict.fromkeys(asked.all("payee")[:_PER_PAGE])]
        uses = transactions_by_payee(context, [one.id for one in chosen])
        chosen.sort(key=lambda one: -uses[one.id])
        form = Form({"into": asked["into"] or (chosen[0].id if chosen else ""), "name": asked["name"]})
        if len(chosen) > 1:
            try:
                sentence = will_merge(preview(merge_payees, context, _merge([one.id for one in chosen], form)))
            except InvalidInput as error:
                form.refused(error)
        return render_in_budget(
            request, context, "payees/merge.html", chosen=chosen, uses=uses, form=form, sentence=sentence
        )


@router.post("/merge")
def merge(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    save(merge_payees, caller, lambda _: _merge(form.all("payee"), form), budget, as_previewed(form))
    return go_to(request, budget, "/payees")


@router.get("/clean-up")
def clean_up_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        proposed = proposed_names(context)
        shown = proposed[:_MOST_TO_CLEAN_UP]
        return render_in_budget(
            request, context, "payees/clean_up.html", proposed=shown, more=len(proposed) - len(shown)
        )


@router.post("/clean-up")
def clean_up(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    save(clean_up_payees, caller, lambda _: _clean_up(form), budget)
    return go_to(request, budget, "/payees")


@router.get("/{payee}/edit")
def payee_editor(request: Request, caller: SignedIn, budget: str, payee: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        return _EDITOR.page(request, context, payee, "payees/editor.html")


@router.post("/{payee}/edit")
def save_payee(request: Request, caller: SignedIn, form: Posted, budget: str, payee: str) -> Response:
    def edit(_: Context, one: PayeeWithAliases) -> PayeeEdit:
        return form.parse(PayeeEdit, "name", payee=one.id, **_alias_changes(one, form))

    try:
        with blaming("aliases", AliasTaken):
            _EDITOR.save(caller, form, budget, payee, update_payee, edit)
    except NameTaken:
        raise FieldError("name", "Another payee has that name. Tick both in the list to merge them.", 409) from None
    return go_to(request, budget, "/payees")


@router.get("/{payee}/delete", tags=[PREVIEW])
def delete_page(request: Request, caller: SignedIn, budget: str, payee: str) -> Response:
    return _EDITOR.delete_page(request, caller, budget, payee, delete_payee, "ui/delete.html")


@router.post("/{payee}/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, payee: str) -> Response:
    return _EDITOR.delete(request, caller, form, budget, payee, delete_payee)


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


def _clean_up(form: Form) -> PayeeCleanUp:
    if not form.all("payee"):
        raise InvalidInput("Tick at least one payee.")
    ticked = []
    for payee_id in form.all("payee"):
        with blaming(f"name-{payee_id}"):
            ticked.append(parse_request(PayeeToRename, {"payee": payee_id, "name": form[f"name-{payee_id}"]}))
    return form.parse(PayeeCleanUp, payees=ticked)


def _merge(payee_ids: list[str], form: Form) -> PayeeMerge:
    """A name that was typed wins over the one that is ticked."""
    return form.parse(PayeeMerge, payees=payee_ids, into=form["name"].strip() or form["into"])
