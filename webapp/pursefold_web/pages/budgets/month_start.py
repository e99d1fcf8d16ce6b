"""Choosing the day on which a budget's months start."""

from fastapi import Request, Response

from pursefold.budgeting.month_start import preview_months
from pursefold.budgets.service import BudgetEdit, update_budget
from pursefold.domain.months import LATEST_START_DAY
from pursefold_web.ui.editors import as_previewed, go_to, reading_to_edit
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render_in_budget
from pursefold_web.ui.writes import save

router = page_router("/budgets/{budget}/settings/month-start")

_FIELD = "month_start_day"
_DAYS = [(str(day), str(day)) for day in range(1, LATEST_START_DAY + 1)]


@router.get("")
def month_start_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading_to_edit(caller, budget) as context:
        form = Form({_FIELD: request.query_params.get(_FIELD) or str(context.calendar.start_day)})
        months = preview_months(context, form.parse(BudgetEdit, _FIELD).month_start_day or 1)
        return render_in_budget(request, context, "budgets/month_start.html", form=form, days=_DAYS, months=months)


@router.post("")
def save_month_start(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    save(update_budget, caller, lambda _: form.parse(BudgetEdit, _FIELD), budget, as_previewed(form))
    return go_to(request, budget, "/settings")
