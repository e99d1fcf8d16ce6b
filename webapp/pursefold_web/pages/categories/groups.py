"""Category groups: adding, changing and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.categories.groups import (
    GroupToDelete,
    GroupView,
    NewGroup,
    create_group,
    delete_group,
    get_group,
    update_group,
)
from pursefold.core.context import Context
from pursefold.core.resolve import NameTaken
from pursefold_web.ui.choices import all_groups
from pursefold_web.ui.editors import Editor, as_previewed, go_to, preview, reading_to_edit
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import back, save, typed_notes

router = page_router("/budgets/{budget}/categories/groups")


def _values(_: Context, group: GroupView) -> dict[str, Any]:
    return {"name": group.name, "notes": group.notes, "hidden": group.hidden, "uncounted": not group.counted}


_EDITOR = Editor("group", "/categories", get_group, _values)


@router.post("/new")
def add_group(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("name", NameTaken):
        save(create_group, caller, lambda _: form.parse(NewGroup, "name", income=form["kind"] == "income"), budget)
    return back(request, budget)


@router.get("/{group}/edit")
def group_editor(request: Request, caller: SignedIn, budget: str, group: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        return _EDITOR.page(request, context, group, "categories/group.html")


@router.post("/{group}/edit")
def save_group(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    return _EDITOR.save_changes(request, caller, form, budget, group, update_group, _fields)


@router.get("/{group}/delete", tags=[PREVIEW])
def delete_page(request: Request, caller: SignedIn, budget: str, group: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        one = _EDITOR.find(context, group)
        outcome = preview(delete_group, context, _deletion(one, form)) if form["into"] or not one.categories else None
        values = {"one": one, "groups": all_groups(context), "form": form, "outcome": outcome}
        return render_in_budget(request, context, "categories/delete_group.html", **values)


@router.post("/{group}/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    save(
        delete_group, caller, lambda context: _deletion(_EDITOR.find(context, group), form), budget, as_previewed(form)
    )
    return go_to(request, budget, "/categories")


def _fields(_: Context, form: Form) -> dict[str, Any]:
    switches = {"hidden": "hidden" in form, "counted": "uncounted" not in form}
    return {"name": form["name"], "notes": typed_notes(form), **switches}


def _deletion(group: GroupView, form: Form) -> GroupToDelete:
    if group.categories and not form["into"]:
        raise FieldError("into", "Choose the category that takes over.")
    transfer_to = form["into"] or None
    return form.parse(GroupToDelete, group=group.id, transfer_to=transfer_to, confirm=True, confirm_name=group.name)
