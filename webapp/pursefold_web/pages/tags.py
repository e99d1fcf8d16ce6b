"""Tags: adding, changing, merging and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.core.context import Context, reading
from pursefold.core.models import NoInput
from pursefold.core.resolve import NameTaken
from pursefold.ledger.usage import transactions_by_tag
from pursefold.tags.service import (
    NewTag,
    TagMerge,
    TagView,
    create_tag,
    delete_tag,
    get_tag,
    list_tags,
    merge_tags,
    update_tag,
)
from pursefold_web.ui.editors import Editor, as_previewed, go_to, preview, reading_to_edit, will_merge
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import back, save, typed_notes

router = page_router("/budgets/{budget}/tags")


def _values(_: Context, tag: TagView) -> dict[str, Any]:
    return {"name": tag.name, "color": tag.color, "notes": tag.notes}


_EDITOR = Editor("tag", "/tags", get_tag, _values)


@router.get("")
def tags_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        tags, uses = list_tags.within(context, NoInput()).items, transactions_by_tag(context)
        return render_in_budget(request, context, "tags/list.html", tags=tags, uses=uses, form=Form())


@router.post("/new")
def add_tag(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("name", NameTaken):
        save(create_tag, caller, lambda _: form.parse(NewTag, name=_typed_name(form)), budget)
    return back(request, budget)


@router.get("/{tag}/edit")
def tag_editor(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        return _EDITOR.page(request, context, tag, "tags/editor.html")


@router.post("/{tag}/edit")
def save_tag(request: Request, caller: SignedIn, form: Posted, budget: str, tag: str) -> Response:
    return _EDITOR.save_changes(request, caller, form, budget, tag, update_tag, _fields)


@router.get("/{tag}/merge", tags=[PREVIEW])
def merge_page(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        one = _EDITOR.find(context, tag)
        others = [other for other in list_tags.within(context, NoInput()).items if other != one]
        sentence = form["into"] and will_merge(preview(merge_tags, context, _merge(one, form)))
        values = {"tag": one, "others": others, "form": form, "sentence": sentence}
        return render_in_budget(request, context, "tags/merge.html", **values)


@router.post("/{tag}/merge")
def merge(request: Request, caller: SignedIn, form: Posted, budget: str, tag: str) -> Response:
    save(merge_tags, caller, lambda context: _merge(_EDITOR.find(context, tag), form), budget, as_previewed(form))
    return go_to(request, budget, "/tags")


@router.get("/{tag}/delete", tags=[PREVIEW])
def delete_page(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    return _EDITOR.delete_page(request, caller, budget, tag, delete_tag, "ui/delete.html")


@router.post("/{tag}/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, tag: str) -> Response:
    return _EDITOR.delete(request, caller, form, budget, tag, delete_tag)


def _typed_name(form: Form) -> str:
    return form["name"].strip().removeprefix("#")


def _fields(_: Context, form: Form) -> dict[str, Any]:
    return {"name": _typed_name(form), "color": form["color"] or None, "notes": typed_notes(form)}


def _merge(tag: TagView, form: Form) -> TagMerge:
    if not form["into"]:
        raise FieldError("into", "Choose the tag that stays.")
    return form.parse(TagMerge, "into", tag=tag.id)
