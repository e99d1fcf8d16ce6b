"""The month: its envelopes, their budgeted amounts, and new groups and categories."""

from urllib.parse import urlencode

from fastapi import Request, Response

from pursefold.domain import limits
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.months import Month, add_months, first_day, last_day, month_of
from pursefold.services.budgeting import BudgetAmount, set_budgeted
from pursefold.services.categories import NewCategory, create_category
from pursefold.services.core.context import reading
from pursefold.services.core.models import parse_request
from pursefold.services.groups import NewGroup, create_group
from pursefold.services.months import OneMonth, get_month
from pursefold_web.pages.forms import Form, Posted, blaming
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.rendering import render_in_budget
from pursefold_web.pages.writing import back, currency_of, typed_amount, write

router = page_router("/budgets/{budget}")


@router.get("")
def this_month(request: Request, caller: SignedIn, budget: str, hidden: bool = False) -> Response:
    return month_page(request, caller, budget, "this month", hidden)


@router.get("/months/{month}")
def month_page(request: Request, caller: SignedIn, budget: str, month: str, hidden: bool = False) -> Response:
    with reading(caller, budget) as context:
        view = get_month.within(context, parse_request(OneMonth, {"month": month}))
        return render_in_budget(
            request,
            context,
            "month/page.html",
            month=view,
            title=f"{first_day(view.month):%B %Y}",
            is_this_month=view.month == month_of(context.today),
            previous=_neighbour(view.month, -1),
            following=_neighbour(view.month, 1),
            dates=urlencode({"start_date": first_day(view.month), "end_date": last_day(view.month)}),
            show_hidden=hidden,
            form=Form(),
        )


@router.post("/months/{month}/categories/{category}")
async def budget_amount(
    request: Request, caller: SignedIn, form: Posted, budget: str, month: str, category: str
) -> Response:
    amount = typed_amount(form, "amount", await currency_of(caller, budget))
    await write(set_budgeted, caller, form.parse(BudgetAmount, month=month, category=category, amount=amount), budget)
    return back(request, budget)


@router.post("/categories")
async def add_category(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("name", Conflict), blaming("group", InvalidInput):
        await write(create_category, caller, form.parse(NewCategory, "name", "group"), budget)
    return back(request, budget)


@router.post("/groups")
async def add_group(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    with blaming("name", Conflict):
        await write(create_group, caller, form.parse(NewGroup, "name", income=form["kind"] == "income"), budget)
    return back(request, budget)


def _neighbour(month: Month, step: int) -> Month | None:
    other = add_months(month, step)
    return other if limits.FIRST_DAY <= first_day(other) <= limits.LAST_DAY else None
