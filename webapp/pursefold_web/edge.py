"""What every request and every reply passes through."""

from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pursefold.domain import limits
from pursefold_web.errors import error_response

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)
_DEFAULT_HEADERS = {
    "Content-Security-Policy": CONTENT_SECURITY_POLICY,
    "X-Content-Type-Options": "nosniff",
    # Under "no-referrer", browsers would post forms with "Origin: null".
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MULTIPART_OVERHEAD_BYTES = 64 * 1024


class SecurityHeaders:
    """A reply that sets one of these headers itself keeps its own."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _DEFAULT_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self.app(scope, receive, send_with_headers)


class BodyLimit:
    """Only a route whose path ends in /import or /imports takes an upload."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        is_multipart = request.headers.get("Content-Type", "").lower().startswith("multipart/")
        is_upload = is_multipart and scope["path"].endswith(("/import", "/imports"))
        limit = limits.UPLOAD_BYTES + _MULTIPART_OVERHEAD_BYTES if is_upload else limits.JSON_BYTES
        # Starlette counts the bytes as they come, but its own refusal of a declared length is no problem document.
        if int(request.headers.get("Content-Length", 0)) > limit:
            detail = f"{'An upload' if is_upload else 'A request'} may be at most {limit // 1024**2} MB."
            return await error_response(request, 413, detail)(scope, receive, send)
        return await RequestBodyLimitMiddleware(self.app, limit)(scope, receive, send)
