"""The pages that a device keeps, to show when the server cannot be reached."""

from zoneinfo import ZoneInfo

from fastapi import Request, Response

from pursefold.budgeting.months import month_view
from pursefold.core import clock
from pursefold.core.context import reading
from pursefold.transactions.search import TransactionQuery, list_transactions
from pursefold_web.pages.transactions.phone import entry_values
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render, render_in_budget

router = page_router()

_RECENT_TRANSACTIONS = 30


@router.get("/offline")
def no_budget_page(request: Request) -> Response:
    return render(request, "offline/no_budget.html")


@router.get("/budgets/{budget}/offline")
def last_seen_page(request: Request, caller: SignedIn, budget: str) -> Response:
    """The Add page, with the envelopes and the latest transactions."""
    with reading(caller, budget) as context:
        latest = TransactionQuery(end_date=context.today.isoformat(), limit=_RECENT_TRANSACTIONS)
        page = render_in_budget(
            request,
            context,
            "offline/last_seen.html",
            month=month_view(context, context.month(None)),
            transactions=list_transactions.within(context, latest).items,
            seen_at=clock.now().astimezone(ZoneInfo(context.budget.time_zone)),
            **entry_values(context),
        )
    page.headers["Pursefold-User"] = caller.user_id
    return page
