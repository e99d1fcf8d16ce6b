"""Categories: adding, changing, merging and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.categories.merge import CategoryMerge, merge_categories
from pursefold.categories.service import (
    CategoryView,
    NewCategory,
    create_category,
    delete_category,
    get_category,
    update_category,
)
from pursefold.core.context import Context, reading
from pursefold.core.resolve import NameTaken
from pursefold.domain.errors import InvalidInput
from pursefold.ledger.usage import transactions_by_category
from pursefold_web.ui.choices import all_groups
from pursefold_web.ui.editors import Editor, as_previewed, go_to, preview, reading_to_edit, will_merge
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import back, save, typed_notes

router = page_router("/budgets/{budget}/categories")


def _values(_: Context, category: CategoryView) -> dict[str, Any]:
    return {"name": category.name, "group": category.group_id, "notes": category.notes, "hidden": category.hidden}


_EDITOR = Editor("category", "/categories", get_category, _values)


@router.get("")
def categories_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        groups, uses = all_groups(context), transactions_by_category(context)
        return render_in_budget(request, context, "categories/list.html", groups=groups, uses=uses, form=Form())


@router.post("/new")
def add_category(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("group", InvalidInput), blaming("name", NameTaken):
        save(create_category, caller, lambda _: form.parse(NewCategory, "name", "group"), budget)
    return back(request, budget)


@router.get("/{category}/edit")
def category_editor(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        return _EDITOR.page(request, context, category, "categories/editor.html", groups=all_groups(context))


@router.post("/{category}/edit")
def save_category(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    return _EDITOR.save_changes(request, caller, form, budget, category, update_category, _fields)


@router.get("/{category}/merge", tags=[PREVIEW])
def merge_page(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        one = _EDITOR.find(context, category)
        outcome = preview(merge_categories, context, _merge(one, form)) if form["into"] else None
        values = {"category": one, "form": form, "outcome": outcome, "sentence": outcome and will_merge(outcome)}
        return render_in_budget(request, context, "categories/merge.html", groups=all_groups(context), **values)


@router.post("/{category}/merge")
def merge(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    save(
        merge_categories,
        caller,
        lambda context: _merge(_EDITOR.find(context, category), form),
        budget,
        as_previewed(form),
    )
    return go_to(request, budget, "/categories")


@router.get("/{category}/delete", tags=[PREVIEW])
def delete_page(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    return _EDITOR.delete_page(request, caller, budget, category, delete_category, "categories/delete.html")


@router.post("/{category}/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    return _EDITOR.delete(request, caller, form, budget, category, delete_category)


def _fields(_: Context, form: Form) -> dict[str, Any]:
    return {"name": form["name"], "group": form["group"], "hidden": "hidden" in form, "notes": typed_notes(form)}


def _merge(category: CategoryView, form: Form) -> CategoryMerge:
    if not form["into"]:
        raise FieldError("into", "Choose the category that stays.")
    return form.parse(CategoryMerge, "into", category=category.id)
