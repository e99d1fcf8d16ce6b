"""The forms that rename, annotate, hide, pin and move categories and groups."""

from typing import Any

from fastapi import Request, Response

from pursefold.categories.groups import GroupEdit, get_group, update_group
from pursefold.categories.order import CategoryPlace, GroupPlace, place_category, place_group
from pursefold.categories.service import CategoryEdit, get_category, update_category
from pursefold.core.caller import Caller
from pursefold.core.operation import Operation
from pursefold.domain.messages import Message, message
from pursefold.execution.preconditions import Precondition
from pursefold_web.pages.budgeting.preconditions import note_changed
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.writes import ONLY_WRITERS, back, save, typed_notes

router = page_router("/budgets/{budget}")
router.dependencies.append(ONLY_WRITERS)


@router.post("/envelopes/{category}")
def edit_category(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    return _edit(request, caller, form, update_category, get_category, CategoryEdit, category=category)


@router.post("/envelopes/{category}/place")
def move_category(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    save(place_category, caller, form.parse(CategoryPlace, "before", "group", category=category), budget)
    return back(request, budget)


@router.post("/envelopes/{category}/pin")
def pin(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    save(update_category, caller, form.parse(CategoryEdit, category=category, pinned=bool(form["pinned"])), budget)
    return back(request, budget)


@router.post("/envelope-groups/{group}")
def edit_group(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    return _edit(request, caller, form, update_group, get_group, GroupEdit, group=group)


@router.post("/envelope-groups/{group}/place")
def move_group(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    save(place_group, caller, form.parse(GroupPlace, "before", group=group), budget)
    return back(request, budget)


def _edit(
    request: Request,
    caller: Caller,
    form: Form,
    update: Operation[Any, Any],
    get: Operation[Any, Any],
    model: type[CategoryEdit | GroupEdit],
    **subject: str,
) -> Response:
    """Each form has one field: the name, the note, or else whether it is hidden."""
    field = next((name for name in ("name", "notes") if name in form), "hidden")
    value = {"name": form["name"], "notes": typed_notes(form), "hidden": bool(form["hidden"])}[field]
    edit = form.parse(model, **subject, **{field: value})
    explain = note_changed if field == "notes" else _name_changed
    unchanged = Precondition(form["seen"], lambda context: getattr(get.within(context, edit), field), explain)
    budget = request.path_params["budget"]
    save(update, caller, edit, budget, unchanged)
    return back(request, budget)


def _name_changed(name: str) -> Message:
    return message("Someone else renamed this to “{name}” while you typed.", name=name)
