"""Routes for files that go out. A file is no JSON, so their endpoints are written out."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from pursefold.archive.export import EXPORT_PATH, download_archive
from pursefold.attachments.service import ATTACHMENT_PATH, OneAttachment, download_attachment
from pursefold.core.downloads import Download
from pursefold.core.models import parse_request
from pursefold.core.threads import run_in_worker
from pursefold.reports.downloads import REPORT_FILE_PATH, ReportDownload, download_report
from pursefold.transactions.export import DOWNLOAD_PATH, RegisterDownload, download_register

EXPORT_PATHS = (DOWNLOAD_PATH, REPORT_FILE_PATH, EXPORT_PATH)
_TAG = "Downloads"


def add_downloads(router: APIRouter) -> None:
    @router.get(
        DOWNLOAD_PATH,
        name="download_register",
        operation_id="download_register",
        tags=[_TAG],
        response_class=StreamingResponse,
    )
    @run_in_worker
    def register_file(http: Request, budget: str, query: Annotated[RegisterDownload, Query()]) -> StreamingResponse:
        """The matching transactions as CSV or XLSX, oldest first, with a row for each line. Needs `read` access."""
        return file_response(download_register(http.state.caller, query, budget))

    @router.get(
        REPORT_FILE_PATH,
        name="download_report",
        operation_id="download_report",
        tags=[_TAG],
        response_class=StreamingResponse,
    )
    @run_in_worker
    def report_file(http: Request, budget: str, query: Annotated[ReportDownload, Query()]) -> StreamingResponse:
        """The report query as CSV or XLSX, with a row for each item and none for the total. Needs `read` access."""
        # FastAPI fills in the defaults, which would override a saved report's own choices.
        given = parse_request(ReportDownload, query.model_dump(include=set(http.query_params)))
        return file_response(download_report(http.state.caller, given, budget))

    @router.get(ATTACHMENT_PATH, operation_id="download_attachment", tags=[_TAG], response_class=StreamingResponse)
    def attachment_file(http: Request, budget: str, transaction_id: str, attachment_id: str) -> StreamingResponse:
        """A transaction's picture, as a JPEG, or its PDF. Needs `read` access."""
        wanted = parse_request(OneAttachment, {"transaction_id": transaction_id, "attachment_id": attachment_id})
        return file_response(download_attachment(http.state.caller, wanted, budget))

    @router.get(EXPORT_PATH, operation_id="export_budget", tags=[_TAG], response_class=StreamingResponse)
    @run_in_worker
    def export_budget(http: Request, budget: str) -> StreamingResponse:
        """The whole budget as a zip that imports back to the same figures. Needs `read` access."""
        return file_response(download_archive(http.state.caller, budget))


def file_response(file: Download) -> StreamingResponse:
    return StreamingResponse(file.chunks, headers=file.headers, media_type=file.media_type)
