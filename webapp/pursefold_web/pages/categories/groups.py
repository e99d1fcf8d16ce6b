"""Category groups: adding, changing and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.categories.groups import (
    GroupEdit,
    GroupToDelete,
    GroupView,
    NewGroup,
    OneGroup,
    create_group,
    delete_group,
    get_group,
    update_group,
)
from pursefold.core.context import Context
from pursefold.core.models import parse_request
from pursefold.domain.errors import Conflict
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
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import back, saving, typed_notes

router = page_router("/budgets/{budget}/categories/groups")


@router.post("/new")
@takes_the_lock
def add_group(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with saving(create_group, caller, budget) as change, blaming("name", Conflict):
        create_group.within(change, form.parse(NewGroup, "name", income=form["kind"] == "income"))
    return back(request, budget)


@router.get("/{group}/edit")
def group_editor(request: Request, caller: SignedIn, budget: str, group: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _group(context, group)
        return render_in_budget(request, context, "categories/group.html", group=one, form=filled(_values(one)))


@router.post("/{group}/edit")
@takes_the_lock
def save_group(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    with saving(update_group, caller, budget) as change:
        one = _group(change, group)
        require_unchanged(form, _values(one))
        switches = {"hidden": "hidden" in form, "counted": "uncounted" not in form}
        with blaming("name", Conflict):
            update_group.within(
                change, form.parse(GroupEdit, "name", group=one.id, notes=typed_notes(form), **switches)
            )
    return go_to(request, budget, "/categories")


@router.get("/{group}/delete")
@takes_the_lock
def deleting_page(request: Request, caller: SignedIn, budget: str, group: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        one = _group(context, group)
        outcome = preview(delete_group, context, _deletion(one, form)) if form["into"] or not one.categories else None
        return render_in_budget(
            request,
            context,
            "categories/delete_group.html",
            one=one,
            groups=[other for other in all_groups(context) if other.income == one.income and other.id != one.id],
            form=form,
            outcome=outcome,
            sentence=outcome and what_it_will_do(outcome),
        )


@router.post("/{group}/delete")
@takes_the_lock
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    with saving(delete_group, caller, budget) as change:
        delete_group.within(change, _deletion(_group(change, group), form))
    return go_to(request, budget, "/categories")


def _group(context: Context, reference: str) -> GroupView:
    return get_group.within(context, parse_request(OneGroup, {"group": reference}))


def _values(group: GroupView) -> dict[str, Any]:
    return {"name": group.name, "notes": group.notes, "hidden": group.hidden, "uncounted": not group.counted}


def _deletion(group: GroupView, form: Form) -> GroupToDelete:
    if group.categories and not form["into"]:
        raise FieldError("into", "Choose the category that takes over.")
    heir = form["into"] or None
    return form.parse(GroupToDelete, group=group.id, transfer_to=heir, confirm=True, confirm_name=group.name)
