"""Routes for suggestions, repeating charges, tidying up and exports."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from pursefold.rest.endpoints import B, Route
from pursefold.services.upkeep import exporting, merging, repeating, reviewing, scheduling, settling, splitting
from pursefold.services.upkeep.exporting import RegisterDownload

_TAG = "Upkeep"
ROUTES: dict[str, list[Route]] = {
    _TAG: [
        Route("GET", B + "/suggestions", reviewing.suggest_categories),
        Route("POST", B + "/transactions/accept", reviewing.accept_transactions),
        Route("POST", B + "/transactions/{transaction_id}/split", splitting.split_transaction),
        Route("GET", B + "/repeating-charges", repeating.find_repeating_charges),
        Route("POST", B + "/schedules/set", scheduling.set_schedule),
        Route("POST", B + "/payees/merge", merging.merge_payees),
        Route("POST", B + "/categories/{category}/merge", merging.merge_categories),
        Route("POST", B + "/tags/{tag}/merge", merging.merge_tags),
        Route("POST", B + "/accounts/{account}/reconciliation", settling.lock_reconciliation),
        Route("POST", B + "/accounts/{account}/close", settling.close_account),
        Route("GET", B + "/reports/register", exporting.export_transactions),
    ]
}


def add_download(router: APIRouter) -> None:
    """A file is no JSON, so its endpoint is written out."""

    @router.get(
        exporting.DOWNLOAD_PATH, operation_id="download_register", tags=[_TAG], response_class=StreamingResponse
    )
    def download_register(http: Request, budget: str, query: Annotated[RegisterDownload, Query()]) -> StreamingResponse:
        """The matching transactions as CSV or XLSX, oldest first, with a row for each line. Needs `read` access."""
        file = exporting.download_register(http.state.caller, query, budget)
        return StreamingResponse(file.chunks, headers=file.headers, media_type=file.media_type)
