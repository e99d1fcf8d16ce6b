"""Who has just changed the budget under an open page."""

import datetime as dt

from fastapi import Response
from fastapi.responses import JSONResponse

from pursefold.activity.service import ChangeQuery, list_changes
from pursefold.core import clock
from pursefold.domain.messages import message
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.visits import current_locale

router = page_router("/budgets/{budget}")

_FRESH_FOR = dt.timedelta(seconds=30)


@router.get("/news")
def latest_news(caller: SignedIn, budget: str) -> Response:
    """Null, unless the latest change is fresh and another's."""
    for change in list_changes(caller, ChangeQuery(limit=1), budget).items:
        if change.made_by.id != caller.user_id and clock.now() - change.made_at < _FRESH_FOR:
            news = message("{name}: {summary}", name=change.made_by.display_name, summary=change.summary)
            return JSONResponse({"id": change.id, "text": current_locale().word(news)})
    return JSONResponse(None)
