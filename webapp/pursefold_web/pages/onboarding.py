"""A first budget: one preview, which follows each edit, and one button. A blank amount is the one proposed."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from fastapi import Request, Response

from pursefold.core.context import Context, reading
from pursefold.core.models import NoInput
from pursefold.onboarding.categories import EVERYDAY
from pursefold.onboarding.first_budget import accept_first_budget, plan_first_budget, preview_first_budget
from pursefold.onboarding.models import FirstBudget, FirstBudgetEdits
from pursefold_web.ui.editors import as_previewed, go_to, reading_to_edit
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import save, typed_amount

router = page_router("/budgets/{budget}/first-budget")

_MOST_PAYEES_TO_EDIT = 500


@router.get("")
def first_budget_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        return _page(request, context, plan_first_budget.within(context, NoInput()), Form())


@router.post("/preview")
def preview_edits(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        return _page(request, context, preview_first_budget(context, _edits(context, form)), form)


@router.post("")
def accept(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    save(accept_first_budget, caller, lambda context: _edits(context, form), budget, as_previewed(form))
    return go_to(request, budget, "/home")


def _page(request: Request, context: Context, plan: FirstBudget, form: Form) -> Response:
    payees = sorted((its for one in plan.categories for its in one.payees), key=lambda its: -abs(its.total))
    editable = {its.payee_id for its in payees[:_MOST_PAYEES_TO_EDIT]} - {None}
    values = {"plan": plan, "form": form, "editable": editable}
    return render_in_budget(request, context, "onboarding/first_budget.html", **values)


def _edits(context: Context, form: Form) -> FirstBudgetEdits:
    """A field's name is what it sets, a colon, and what it belongs to."""

    def amounts(what: str, owners: list[str]) -> Iterator[tuple[str, Decimal]]:
        for owner in owners:
            if form[f"{what}:{owner}"].strip():
                yield owner, typed_amount(form, f"{what}:{owner}", context.currency)

    categories: dict[str, dict[str, Any]] = defaultdict(dict)
    for name in filter(None, map(str.strip, form.all("new_category"))):
        categories[name]["group"] = EVERYDAY
    for what in ("target", "budgeted"):
        for category, amount in amounts(what, form.all("category")):
            categories[category][what] = amount
    typed, kept = dict(amounts("amount", form.all("schedule"))), form.all("keep")
    return form.parse(
        FirstBudgetEdits,
        categories=[{"category": category, **fields} for category, fields in categories.items()],
        payees=[{"payee": one, "category": form[f"payee:{one}"]} for one in form.all("payee") if form[f"payee:{one}"]],
        schedules=[
            {"schedule": name, "amount": abs(typed[name]) if name in typed else None, "leave_out": name not in kept}
            for name in form.all("schedule")
        ],
    )
