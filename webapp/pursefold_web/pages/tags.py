"""Tags: adding, changing, merging and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.core.context import Context, reading
from pursefold.core.models import NoInput, parse_request
from pursefold.domain.errors import Conflict
from pursefold.ledger.usage import transactions_by_tag
from pursefold.tags.service import (
    NewTag,
    OneTag,
    TagEdit,
    TagMerge,
    TagToDelete,
    TagView,
    create_tag,
    delete_tag,
    get_tag,
    list_tags,
    merge_tags,
    update_tag,
)
from pursefold_web.ui.editors import (
    filled,
    go_to,
    preview,
    reading_to_edit,
    unchanged,
    what_it_will_do,
)
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import back, save, typed_notes

_LIST = "/tags"

router = page_router("/budgets/{budget}" + _LIST)


@router.get("")
def tags_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        tags, uses = list_tags.within(context, NoInput()).items, transactions_by_tag(context)
        return render_in_budget(request, context, "tags/list.html", tags=tags, uses=uses, form=Form())


@router.post("/new")
def add_tag(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("name", Conflict):
        save(create_tag, caller, lambda _: form.parse(NewTag, name=_typed_name(form)), budget)
    return back(request, budget)


@router.get("/{tag}/edit")
def tag_editor(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _tag(context, tag)
        return render_in_budget(request, context, "tags/editor.html", tag=one, form=filled(_values(one)))


@router.post("/{tag}/edit")
def save_tag(request: Request, caller: SignedIn, form: Posted, budget: str, tag: str) -> Response:
    def edit(context: Context) -> TagEdit:
        fields = {"name": _typed_name(form), "color": form["color"] or None, "notes": typed_notes(form)}
        return form.parse(TagEdit, tag=_tag(context, tag).id, **fields)

    with blaming("name", Conflict):
        save(update_tag, caller, edit, budget, unchanged(form, lambda context: _values(_tag(context, tag))))
    return go_to(request, budget, _LIST)


@router.get("/{tag}/merge", tags=[PREVIEW])
def merge_page(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        one = _tag(context, tag)
        return render_in_budget(
            request,
            context,
            "tags/merge.html",
            tag=one,
            others=[(other.id, other.name) for other in list_tags.within(context, NoInput()).items if other != one],
            form=form,
            sentence=form["into"] and what_it_will_do(preview(merge_tags, context, _merge(one, form))),
        )


@router.post("/{tag}/merge")
def merge(request: Request, caller: SignedIn, form: Posted, budget: str, tag: str) -> Response:
    save(merge_tags, caller, lambda context: _merge(_tag(context, tag), form), budget)
    return go_to(request, budget, _LIST)


@router.get("/{tag}/delete", tags=[PREVIEW])
def delete_page(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _tag(context, tag)
        sentence = what_it_will_do(preview(delete_tag, context, _deletion(one)))
        return render_in_budget(request, context, "ui/delete.html", one=one, sentence=sentence, leave=_LIST)


@router.post("/{tag}/delete")
def delete(request: Request, caller: SignedIn, budget: str, tag: str) -> Response:
    save(delete_tag, caller, lambda context: _deletion(_tag(context, tag)), budget)
    return go_to(request, budget, _LIST)


def _tag(context: Context, reference: str) -> TagView:
    return get_tag.within(context, parse_request(OneTag, {"tag": reference}))


def _typed_name(form: Form) -> str:
    return form["name"].strip().removeprefix("#")


def _values(tag: TagView) -> dict[str, Any]:
    return {"name": tag.name, "color": tag.color, "notes": tag.notes}


def _merge(tag: TagView, form: Form) -> TagMerge:
    if not form["into"]:
        raise FieldError("into", "Choose the tag that stays.")
    return form.parse(TagMerge, "into", tag=tag.id)


def _deletion(tag: TagView) -> TagToDelete:
    return TagToDelete(tag=tag.id, confirm=True, confirm_name=tag.name)
