"""Clients that prove who they are with a signature (private_key_jwt, RFC 7523)."""

from collections.abc import Callable
from typing import Any, cast

from authlib.oauth2.rfc6749 import InvalidClientError
from authlib.oauth2.rfc7523 import JWTBearerClientAssertion
from joserfc.errors import JoseError
from joserfc.jwk import GuestProtocol, KeySet, KeySetSerialization

from pursefold.core.site import Site
from pursefold.domain.errors import Unauthenticated
from pursefold.oauth import discovery
from pursefold.oauth.adapters import KnownClient
from pursefold.oauth.server import Request
from pursefold.oauth_clients.keys import public_keys, spend_assertion
from pursefold.oauth_clients.metadata import SIGNED


class SignedAssertion(JWTBearerClientAssertion[KnownClient]):
    CLIENT_AUTH_METHOD = SIGNED
    ALGORITHMS = discovery.SIGNING_ALGORITHMS

    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site = site

    def __call__(self, query_client: Callable[[str], KnownClient | None], request: Request) -> KnownClient | None:
        try:
            client = super().__call__(query_client, request)
        except Unauthenticated as error:
            raise InvalidClientError(str(error)) from None
        except (JoseError, ValueError, TypeError, LookupError, RecursionError):
            # The assertion and the keys are both a stranger's JSON, whose shape the libraries take on trust.
            raise InvalidClientError("The assertion or the client's keys are malformed.") from None
        if client and request.payload.client_id not in (None, client.row.id):
            raise InvalidClientError("The assertion is another client's.")
        return client

    def get_audiences(self) -> list[str]:
        issuer = self._site.settings.public_url
        return [issuer, issuer + discovery.TOKEN_PATH, issuer + discovery.REVOKE_PATH]

    def resolve_client_jwks(self, client: KnownClient) -> Callable[[GuestProtocol], KeySet]:
        def keys_for(assertion: GuestProtocol) -> KeySet:
            keys = public_keys(self._site, client.row, assertion.headers().get("kid"))
            return KeySet.import_key_set(cast(KeySetSerialization, keys))

        return keys_for

    def validate_jti(self, claims: dict[str, Any], jti: str) -> bool:
        # The libraries round the time down, so one more second passes before they refuse it.
        return spend_assertion(self._site, claims["sub"], jti, claims["exp"] + self.leeway + 1)
