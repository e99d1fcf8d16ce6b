"""Routes for files that go out. A file is no JSON, so their endpoints are written out."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from pursefold.archive.export import EXPORT_PATH, download_archive
from pursefold.transactions.export import DOWNLOAD_PATH, RegisterDownload, download_register

_TAG = "Downloads"


def add_downloads(router: APIRouter) -> None:
    @router.get(
        DOWNLOAD_PATH,
        name="download_register",
        operation_id="download_register",
        tags=[_TAG],
        response_class=StreamingResponse,
    )
    def register_file(http: Request, budget: str, query: Annotated[RegisterDownload, Query()]) -> StreamingResponse:
        """The matching transactions as CSV or XLSX, oldest first, with a row for each line. Needs `read` access."""
        file = download_register(http.state.caller, query, budget)
        return StreamingResponse(file.chunks, headers=file.headers, media_type=file.media_type)

    @router.get(EXPORT_PATH, operation_id="export_budget", tags=[_TAG], response_class=StreamingResponse)
    def export_budget(http: Request, budget: str) -> StreamingResponse:
        """The whole budget as a zip that imports back to the same figures. Needs `read` access."""
        file = download_archive(http.state.caller, budget)
        return StreamingResponse(file.chunks, headers=file.headers, media_type=file.media_type)
