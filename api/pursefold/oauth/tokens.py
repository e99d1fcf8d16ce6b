"""The token and revocation endpoints. Authlib checks a request; the service layer then acts in one transaction."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from authlib.oauth2.rfc6749 import (
    AuthorizationCodeGrant,
    InvalidClientError,
    InvalidGrantError,
    InvalidRequestError,
    JsonResponse,
    OAuth2Error,
    RefreshTokenGrant,
)
from authlib.oauth2.rfc7009 import RevocationEndpoint
from starlette.responses import Response

from pursefold.core.caller import Caller
from pursefold.core.site import Site
from pursefold.domain.errors import Unauthenticated
from pursefold.oauth.adapters import KnownClient, PresentedCode, PresentedToken
from pursefold.oauth.assertions import SignedAssertion
from pursefold.oauth.error_log import log_error
from pursefold.oauth.server import InvalidTargetError, Request, RequiredChallenge, Server, cause_of
from pursefold.oauth_clients.documents import client_for_tokens
from pursefold.oauth_clients.metadata import AUTH_METHODS, SIGNED
from pursefold.oauth_clients.tokens import (
    ACCESS_LIFETIME,
    Credential,
    Issued,
    find_access_token,
    find_code,
    find_refresh_token,
    give_up,
    redeem_code,
    refresh,
)

CredentialT = TypeVar("CredentialT", bound=Credential)


class TokenServer(Server):
    def __init__(self, site: Site, step: str) -> None:
        super().__init__(site)
        self._step = step
        self.register_client_auth_method(SIGNED, SignedAssertion(site))
        self.register_grant(_CodeTrade, [RequiredChallenge()])
        self.register_grant(_Refresh)
        self.register_endpoint(_Revocation(site))

    def create_oauth2_request(self, request: Request) -> Request:
        if any(len(values) > 1 for name, values in request.payload.datalist.items() if name != "resource"):
            raise InvalidRequestError("A parameter is repeated.")
        return request

    def query_client(self, client_id: str) -> KnownClient | None:
        client = client_for_tokens(self.site, client_id)
        self.client_name = client.name if client else None
        return KnownClient(client) if client else None

    def authenticate_client(self, request: Request, methods: Sequence[str], endpoint: str = "token") -> KnownClient:
        """After an assertion that fails, nothing weaker is tried, though the client may also go without proof."""
        is_signed = "client_assertion" in request.form
        return super().authenticate_client(request, [SIGNED] if is_signed else AUTH_METHODS, endpoint)

    def handle_error_response(self, request: Request, error: OAuth2Error) -> Response:
        log_error(self._step, cause_of(error), self.client_name)
        if isinstance(error, InvalidClientError):
            error.status_code = 401  # On this, Claude registers anew.
        return super().handle_error_response(request, error)

    def trade(
        self, request: Request, credential: CredentialT, spend: Callable[[Site, CredentialT], Issued]
    ) -> JsonResponse:
        if self.resource_in(request) not in (None, credential.resource):
            raise InvalidTargetError(f"The person allowed the resource {credential.resource}, and no other.")
        try:
            issued = spend(self.site, credential)
        except Unauthenticated as error:
            raise InvalidGrantError(str(error)) from None
        return JsonResponse(
            {
                "token_type": "Bearer",
                "access_token": issued.access_token,
                "expires_in": int(ACCESS_LIFETIME.total_seconds()),
                "refresh_token": issued.refresh_token,
                "scope": issued.access,
            }
        )


class _CodeTrade(AuthorizationCodeGrant[KnownClient, Caller, PresentedCode]):
    server: TokenServer

    def query_authorization_code(self, code: str, client: KnownClient) -> PresentedCode:
        found = find_code(self.server.site, code)
        if found is None or found.client_id != client.row.id:
            raise InvalidGrantError("The code is unknown, has expired, or is another client's.")
        return PresentedCode(found)

    def create_token_response(self) -> JsonResponse:
        return self.server.trade(self.request, self.request.authorization_code.code, redeem_code)


class _Refresh(RefreshTokenGrant[KnownClient, Caller, PresentedToken]):
    server: TokenServer

    def authenticate_refresh_token(self, refresh_token: str) -> PresentedToken:
        found = find_refresh_token(self.server.site, refresh_token)
        if found is None:
            raise InvalidGrantError("The refresh token is unknown, has expired, or was revoked. Connect again.")
        return PresentedToken(found)

    def _validate_token_scope(self, token: PresentedToken) -> None:
        """Clients repeat all that they first asked for. They get what the person granted, and the reply says so."""

    def create_token_response(self) -> JsonResponse:
        return self.server.trade(self.request, self.request.refresh_token.token, refresh)


class _Revocation(RevocationEndpoint[KnownClient, Caller, PresentedToken]):
    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site = site

    def query_token(self, token_string: str, token_type_hint: str) -> PresentedToken | None:
        find = find_refresh_token if token_type_hint == "refresh_token" else find_access_token  # noqa: S105
        found = find(self._site, token_string)
        return PresentedToken(found) if found else None

    def revoke_token(self, token: PresentedToken, request: Request) -> None:
        give_up(self._site, token.token)
