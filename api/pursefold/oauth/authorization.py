"""The authorization endpoint, but for its page."""

from dataclasses import dataclass

from authlib.oauth2.rfc6749 import AuthorizationCodeGrant, AuthorizationResponse, OAuth2Error
from authlib.oauth2.rfc9207 import IssuerParameter
from starlette.datastructures import QueryParams
from starlette.responses import Response

from pursefold.core.caller import Caller
from pursefold.domain.errors import InvalidInput
from pursefold.oauth import discovery
from pursefold.oauth.adapters import KnownClient, ParsedRequest
from pursefold.oauth.error_log import log_error
from pursefold.oauth.server import Request, RequiredChallenge, Server, cause_of
from pursefold.oauth_clients import consent
from pursefold.oauth_clients.documents import client_for_consent
from pursefold.users.tokens import Resource

_STEP = "authorization request"


@dataclass
class _Issuer(IssuerParameter):
    issuer: str

    def get_issuer(self) -> str:
        return self.issuer


class _CodeRequest(AuthorizationCodeGrant[KnownClient, Caller]):
    server: "Authorization"

    def validate_authorization_request_payload(self, redirect_uri: str) -> None:
        """An error that is raised here goes back to the client."""
        self.server.resource_in(self.request)


class Authorization(Server):
    """One request by an app, as the person who is signed in meets it. `read` comes before `allow` or `deny`."""

    def __init__(self, caller: Caller, query: QueryParams) -> None:
        super().__init__(caller.site)
        self._caller, self._query = caller, query
        self.register_grant(_CodeRequest, [RequiredChallenge()])
        self.register_extension(_Issuer(caller.site.settings.public_url))

    def query_client(self, client_id: str) -> KnownClient:
        client = client_for_consent(self._caller, client_id)
        self.client_name = client.name
        return KnownClient(client)

    def read(self) -> consent.Ask | Response:
        """What is asked, or the redirect that tells the app its mistake. With no safe place to go, it raises."""
        try:
            request = self._validated_request()
        except InvalidInput as error:
            log_error(_STEP, str(error))
            raise
        except OAuth2Error as error:
            log_error(_STEP, cause_of(error), self.client_name)
            if error.redirect_uri:
                return self.handle_error_response(None, error)
            raise InvalidInput(
                "The app sent a faulty request: {description} Nothing was shared.", description=error.description
            ) from None
        sent = request.payload
        resource = self.resource_in(request) or Resource.MCP
        return consent.Ask(
            request.client.row, sent.redirect_uri, sent.scope or "", resource, sent.data["code_challenge"]
        )

    def allow(self, ask: consent.Ask, choice: consent.Choice) -> Response:
        return self._answer(ask, code=consent.allow(self._caller, ask, choice))

    def deny(self, ask: consent.Ask) -> Response:
        log_error(_STEP, "access_denied. The person chose Deny.", self.client_name)
        return self._answer(ask, error="access_denied")

    def _validated_request(self) -> Request:
        settings = self.site.settings
        if not discovery.is_available(settings):
            raise InvalidInput(discovery.NEEDS_HTTPS)
        request = ParsedRequest("GET", settings.public_url + discovery.AUTHORIZE_PATH, self._query)
        return self.get_consent_grant(request, self._caller).request

    def _answer(self, ask: consent.Ask, **parameters: str) -> Response:
        if state := self._query.get("state"):
            parameters["state"] = state
        answer = AuthorizationResponse(ask.redirect_uri, list(parameters.items()))
        return self.handle_response(*self.encode_response(answer))
