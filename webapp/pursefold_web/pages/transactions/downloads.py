"""Files for a member's browser."""

from fastapi import Request, Response

from pursefold.core.models import parse_request
from pursefold.core.shares import Load
from pursefold.rest.downloads import file_response
from pursefold.transactions.export import DOWNLOAD_PATH, RegisterDownload, download_register
from pursefold_web.ui.guards import SignedIn, page_router

router = page_router()


@router.get(DOWNLOAD_PATH, tags=[Load.HEAVY])
def register_file(request: Request, caller: SignedIn, budget: str) -> Response:
    asked = {
        name: text for name, text in request.query_params.items() if text and name in RegisterDownload.model_fields
    }
    file = download_register(caller, parse_request(RegisterDownload, asked), budget)
    return file_response(file)
