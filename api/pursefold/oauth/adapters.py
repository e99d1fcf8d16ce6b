"""Our requests, clients and credentials, in the shapes that Authlib asks for."""

from collections.abc import Mapping
from dataclasses import dataclass

from authlib.oauth2.rfc6749 import AuthorizationCodeMixin, ClientMixin, OAuth2Payload, OAuth2Request, TokenMixin
from starlette.datastructures import Headers, QueryParams

from pursefold.oauth.discovery import GRANT_TYPES
from pursefold.oauth_clients import redirects
from pursefold.oauth_clients.registration import Client, has_secret, may_prove_itself_by
from pursefold.oauth_clients.tokens import Code, Credential


class _Payload(OAuth2Payload):
    """Authlib's own hides a repeated parameter. One with no value counts as left out (RFC 6749, 3.1)."""

    def __init__(self, parameters: QueryParams) -> None:
        self._lists: dict[str, list[str]] = {}
        for name, value in parameters.multi_items():
            if value:
                self._lists.setdefault(name, []).append(value)
        self._firsts = {name: values[0] for name, values in self._lists.items()}

    @property
    def data(self) -> Mapping[str, str]:
        return self._firsts

    @property
    def datalist(self) -> Mapping[str, list[str]]:
        return self._lists


class ParsedRequest(OAuth2Request):
    def __init__(self, method: str, uri: str, parameters: QueryParams, headers: Headers | None = None) -> None:
        super().__init__(method, uri, headers=headers)
        self.payload = _Payload(parameters)

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data


@dataclass(frozen=True)
class KnownClient(ClientMixin):
    row: Client

    def get_client_id(self) -> str:
        return self.row.id

    def get_default_redirect_uri(self) -> str | None:
        return self.row.redirect_uris[0] if len(self.row.redirect_uris) == 1 else None

    def get_allowed_scope(self, scope: str | None) -> str:
        """Any client may ask for anything: the person decides."""
        return scope or ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return redirects.is_registered(redirect_uri, self.row.redirect_uris)

    def check_client_secret(self, client_secret: str) -> bool:
        return has_secret(self.row, client_secret)

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return may_prove_itself_by(self.row, method)

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in GRANT_TYPES


@dataclass(frozen=True)
class PresentedCode(AuthorizationCodeMixin):
    code: Code
    code_challenge_method = "S256"

    @property
    def code_challenge(self) -> str:
        return self.code.code_challenge

    def get_redirect_uri(self) -> str | None:
        return self.code.redirect_uri


@dataclass(frozen=True)
class PresentedToken(TokenMixin):
    token: Credential

    def check_client(self, client: KnownClient) -> bool:
        return self.token.client_id == client.row.id
