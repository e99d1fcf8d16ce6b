"""Covering from several places at once, and the page that asks whether a purchase is affordable."""

from typing import Any

from fastapi import Request, Response

from pursefold.budgeting.affordability import Purchase, can_afford
from pursefold.budgeting.cover import Cover, Overspending, cover_overspending, preview_cover
from pursefold.budgeting.months import OneMonth
from pursefold.budgeting.service import get_month
from pursefold.core.context import Context, reading
from pursefold.domain.errors import Refusal
from pursefold_web.pages.budgeting.preconditions import as_shown, cover_shown
from pursefold_web.ui.forms import WHOLE_FORM, FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import WriterCurrency, back, save, typed_amount

router = page_router("/budgets/{budget}")

_FROM = "from-"  # and a category's id, or nothing for To Budget


@router.post("/months/{month}/cover")
def cover(
    request: Request, caller: SignedIn, currency: WriterCurrency, form: Posted, budget: str, month: str
) -> Response:
    sources = []
    for name in dict.fromkeys(name for name, _ in form.items() if name.startswith(_FROM)):
        if (amount := typed_amount(form, name, currency)) < 0:
            raise FieldError(name, "Give an amount above zero, or leave it blank.")
        if amount:
            sources.append({"category": name.removeprefix(_FROM) or None, "amount": amount})
    if not sources:
        raise FieldError(WHOLE_FORM, "Give an amount to take from at least one place.")
    subject = {name: form[name] for name in ("category", "card", "purchase", "overbudgeted") if form[name]}
    overspending = form.parse(Overspending, month=month, **subject)
    unchanged = as_shown(form["seen"], lambda context: cover_shown(preview_cover.within(context, overspending)))
    save(cover_overspending, caller, form.parse(Cover, month=month, sources=sources, **subject), budget, unchanged)
    return back(request, budget)


@router.get("/afford")
def afford_page(request: Request, caller: SignedIn, budget: str) -> Response:
    form = Form(request.query_params.multi_items())
    with reading(caller, budget) as context:
        try:
            answer = _answer(context, form) if form["amount"].strip() else {}
        except Refusal as error:
            answer, form = {}, form.refused(error)
        month = get_month.within(context, OneMonth())
        return render_in_budget(
            request,
            context,
            "budgeting/afford.html",
            form.status,
            form=form,
            month=month,
            cover_shown=cover_shown,
            **answer,
        )


def _answer(context: Context, form: Form) -> dict[str, Any]:
    if (amount := typed_amount(form, "amount", context.currency)) <= 0:
        raise FieldError("amount", "Give an amount above zero.")
    if not form["category"]:
        raise FieldError("category", "Choose the envelope that would pay.")
    with blaming("category"):
        answer = can_afford.within(context, form.parse(Purchase, "category", amount=amount))
    to_raise = Overspending(category=answer.category_id, purchase=amount)
    return {"answer": answer, "cover": preview_cover.within(context, to_raise) if answer.short_by else None}
