"""What the authorization endpoint and the token endpoints share."""

from typing import Any

from authlib.oauth2.rfc6749 import AuthorizationServer, OAuth2Error, OAuth2Request
from authlib.oauth2.rfc7636 import CodeChallenge
from starlette.responses import JSONResponse, Response

from pursefold.core.caller import Caller
from pursefold.core.site import Site
from pursefold.oauth.adapters import KnownClient
from pursefold.oauth.discovery import resource_named
from pursefold.users.tokens import Resource

Request = OAuth2Request[KnownClient, Caller]


class InvalidTargetError(OAuth2Error):
    error = "invalid_target"


class Server(AuthorizationServer[KnownClient, Caller, Response]):
    """Made for one request, and run in a worker thread."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site = site
        self.client_name: str | None = None  # for the log

    def create_oauth2_request(self, request: Request) -> Request:
        return request

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Response:
        kind = JSONResponse if isinstance(body, dict) else Response
        return kind(body, status or 200, dict(headers))

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        """Nothing listens."""

    def resource_in(self, request: Request) -> Resource | None:
        """The one that the request names, if it names any (RFC 8707)."""
        settings = self.site.settings
        named = {resource_named(settings, text) for text in request.payload.datalist.get("resource", [])}
        if None in named or len(named) > 1:
            choices = " or ".join(settings.public_url + resource for resource in Resource)
            raise InvalidTargetError(f"The resource must be either {choices}.")
        return next(iter(named), None)


class RequiredChallenge(CodeChallenge):
    """Authlib would also take the method "plain", and would let a client with a secret go without."""

    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012

    def is_code_challenge_required(self, request: Request) -> bool:
        return True


def cause_of(error: OAuth2Error) -> str:
    """Cut short, since Authlib repeats an unknown response type in its description."""
    return f"{error.error}. {error.description}".strip()[:300]
