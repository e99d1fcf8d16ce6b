"""The forms that rename, annotate, hide, pin and move categories and groups."""

from typing import Any

from fastapi import Request, Response

from pursefold.categories.groups import GroupEdit, get_group, update_group
from pursefold.categories.order import CategoryPlace, GroupPlace, place_category, place_group
from pursefold.categories.service import CategoryEdit, get_category, update_category
from pursefold.core.caller import Caller
from pursefold.core.operation import Operation
from pursefold_web.pages.budgeting.forms import replace_value, tell_of_note
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.writes import ONLY_WRITERS, back, typed_notes, write

router = page_router("/budgets/{budget}")
router.dependencies.append(ONLY_WRITERS)


@router.post("/envelopes/{category}")
async def edit_category(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    return await _edit(request, caller, form, update_category, get_category, CategoryEdit, category=category)


@router.post("/envelopes/{category}/place")
async def move_category(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    await write(place_category, caller, form.parse(CategoryPlace, "before", "group", category=category), budget)
    return back(request, budget)


@router.post("/envelopes/{category}/pin")
async def pin(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    await write(
        update_category, caller, form.parse(CategoryEdit, category=category, pinned=bool(form["pinned"])), budget
    )
    return back(request, budget)


@router.post("/envelope-groups/{group}")
async def edit_group(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    return await _edit(request, caller, form, update_group, get_group, GroupEdit, group=group)


@router.post("/envelope-groups/{group}/place")
async def move_group(request: Request, caller: SignedIn, form: Posted, budget: str, group: str) -> Response:
    await write(place_group, caller, form.parse(GroupPlace, "before", group=group), budget)
    return back(request, budget)


async def _edit(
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
    return await replace_value(
        request,
        caller,
        form,
        update,
        edit,
        read=lambda context: getattr(get.within(context, edit), field),
        tell=tell_of_note if field == "notes" else _tell_of_name,
    )


def _tell_of_name(name: str) -> str:
    return f"Someone else renamed this to “{name}” while you typed. Save again to replace that, or press Esc."
