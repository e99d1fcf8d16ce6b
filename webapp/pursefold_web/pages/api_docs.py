"""The REST API's reference, from files of our own."""

from fastapi import Request, Response

from pursefold_web.edge import CONTENT_SECURITY_POLICY
from pursefold_web.ui.guards import page_router
from pursefold_web.ui.pages import render

router = page_router()


@router.get("/docs")
def api_docs(request: Request) -> Response:
    page = render(request, "api_docs.html")
    # Swagger UI's stylesheet holds its icons.
    page.headers["Content-Security-Policy"] = CONTENT_SECURITY_POLICY.replace("img-src 'self'", "img-src 'self' data:")
    return page
