"""Categories: adding, changing, merging and deleting them."""

from typing import Any

from fastapi import Request, Response

from pursefold.categories.merge import CategoryMerge, merge_categories
from pursefold.categories.service import (
    CategoryEdit,
    CategoryToDelete,
    CategoryView,
    NewCategory,
    OneCategory,
    create_category,
    delete_category,
    get_category,
    update_category,
)
from pursefold.core.context import Context, reading
from pursefold.core.models import parse_request
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.ledger.usage import transactions_by_category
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

router = page_router("/budgets/{budget}/categories")


@router.get("")
def categories_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        groups, uses = all_groups(context), transactions_by_category(context)
        return render_in_budget(request, context, "categories/list.html", groups=groups, uses=uses, form=Form())


@router.post("/new")
@takes_the_lock
def add_category(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with saving(create_category, caller, budget) as change, blaming("name", Conflict), blaming("group", InvalidInput):
        create_category.within(change, form.parse(NewCategory, "name", "group"))
    return back(request, budget)


@router.get("/{category}/edit")
def category_editor(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _category(context, category)
        groups = [group for group in all_groups(context) if group.income == one.income]
        return render_in_budget(
            request, context, "categories/editor.html", category=one, groups=groups, form=filled(_values(one))
        )


@router.post("/{category}/edit")
@takes_the_lock
def save_category(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    with saving(update_category, caller, budget) as change:
        one = _category(change, category)
        require_unchanged(form, _values(one))
        fields = {"category": one.id, "hidden": "hidden" in form, "notes": typed_notes(form)}
        with blaming("name", Conflict):
            update_category.within(change, form.parse(CategoryEdit, "name", "group", **fields))
    return go_to(request, budget, "/categories")


@router.get("/{category}/merge")
@takes_the_lock
def merging_page(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading_to_edit(caller, budget) as context:
        one = _category(context, category)
        outcome = preview(merge_categories, context, _merge(one, form)) if form["into"] else None
        return render_in_budget(
            request,
            context,
            "categories/merge.html",
            category=one,
            groups=[group for group in all_groups(context) if group.income == one.income],
            form=form,
            outcome=outcome,
            sentence=outcome and what_it_will_do(outcome),
        )


@router.post("/{category}/merge")
@takes_the_lock
def merge(request: Request, caller: SignedIn, form: Posted, budget: str, category: str) -> Response:
    with saving(merge_categories, caller, budget) as change:
        merge_categories.within(change, _merge(_category(change, category), form))
    return go_to(request, budget, "/categories")


@router.get("/{category}/delete")
@takes_the_lock
def deleting_page(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        one = _category(context, category)
        outcome = preview(delete_category, context, _deletion(one))
        return render_in_budget(
            request, context, "categories/delete.html", one=one, outcome=outcome, sentence=what_it_will_do(outcome)
        )


@router.post("/{category}/delete")
@takes_the_lock
def delete(request: Request, caller: SignedIn, budget: str, category: str) -> Response:
    with saving(delete_category, caller, budget) as change:
        delete_category.within(change, _deletion(_category(change, category)))
    return go_to(request, budget, "/categories")


def _category(context: Context, reference: str) -> CategoryView:
    return get_category.within(context, parse_request(OneCategory, {"category": reference}))


def _values(category: CategoryView) -> dict[str, Any]:
    return {"name": category.name, "group": category.group_id, "notes": category.notes, "hidden": category.hidden}


def _merge(category: CategoryView, form: Form) -> CategoryMerge:
    if not form["into"]:
        raise FieldError("into", "Choose the category that stays.")
    return form.parse(CategoryMerge, "into", category=category.id)


def _deletion(category: CategoryView) -> CategoryToDelete:
    return CategoryToDelete(category=category.id, confirm=True, confirm_name=category.name)
