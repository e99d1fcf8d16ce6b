"""Routes for taking a budget out."""

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from pursefold.rest.endpoints import Route
from pursefold.rest.routes.imports import TAG
from pursefold.services.archive.exporting import EXPORT_PATH, download_archive

ROUTES: dict[str, list[Route]] = {}


def add_download(router: APIRouter) -> None:
    """A file is no JSON, so its endpoint is written out."""

    @router.get(EXPORT_PATH, operation_id="export_budget", tags=[TAG], response_class=StreamingResponse)
    def export_budget(http: Request, budget: str) -> StreamingResponse:
        """The whole budget as a zip that imports back to the same figures. Needs `read` access."""
        file = download_archive(http.state.caller, budget)
        return StreamingResponse(file.chunks, headers=file.headers, media_type=file.media_type)
