"""The list of all reports."""

from typing import get_args

from fastapi import Request, Response

from pursefold.core.context import reading
from pursefold.core.models import NoInput
from pursefold.reports.saved import list_saved_reports
from pursefold_web.pages.reports.menu import REPORTS, Topic, address_of, new_report, tabs
from pursefold_web.pages.reports.page import reports_router
from pursefold_web.ui.guards import SignedIn
from pursefold_web.ui.pages import render_in_budget

router = reports_router()


@router.get("/all")
def all_reports_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        listed = [(address_of(context.budget.id, name), one) for name, one in REPORTS.items()]
        return render_in_budget(
            request,
            context,
            "reports/all.html",
            sections=tabs(context.budget.id),
            new_report=new_report(context.budget.id),
            saved=list_saved_reports.within(context, NoInput()).items,
            topics={topic: [pair for pair in listed if pair[1].topic == topic] for topic in get_args(Topic)},
        )
