"""Routes for taking figures out: reports over any range of dates, and a whole budget."""

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from pursefold.rest.endpoints import B, Route
from pursefold.rest.routes.imports import TAG
from pursefold.services.archive.exporting import EXPORT_PATH, download_archive
from pursefold.services.planning import net_worth
from pursefold.services.reports import against_budget, breakdowns, over_time

ROUTES: dict[str, list[Route]] = {
    "Reports over a range": [
        Route("GET", B + "/reports/breakdown", breakdowns.break_down_spending),
        Route("GET", B + "/reports/spending-over-time", over_time.spending_over_time),
        Route("GET", B + "/reports/cash-flow-over-time", over_time.cash_flow_over_time),
        Route("GET", B + "/reports/against-budget", against_budget.compare_with_budget),
        Route("GET", B + "/reports/net-worth-over-time", net_worth.net_worth_over_time),
    ]
}


def add_download(router: APIRouter) -> None:
    """A file is no JSON, so its endpoint is written out."""

    @router.get(EXPORT_PATH, operation_id="export_budget", tags=[TAG], response_class=StreamingResponse)
    def export_budget(http: Request, budget: str) -> StreamingResponse:
        """The whole budget as a zip that imports back to the same figures. Needs `read` access."""
        file = download_archive(http.state.caller, budget)
        return StreamingResponse(file.chunks, headers=file.headers, media_type=file.media_type)
