"""Asking a provider who someone is. Authlib does the protocol: discovery, state, PKCE, the nonce and the ID token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingIssuerError, MismatchingStateError
from authlib.integrations.starlette_client import OAuth
from fastapi import FastAPI, Request, Response
from starlette.middleware.sessions import SessionMiddleware

from pursefold.core.models import parse_request
from pursefold.domain.errors import InvalidInput, Unauthenticated
from pursefold.domain.text import quoted
from pursefold.settings import GITHUB_ISSUER, GOOGLE_ISSUER, Provider, Settings
from pursefold.users.identities import ProvenIdentity

_log = logging.getLogger(__name__)

_SECONDS_AT_A_PROVIDER = 30 * 60
_EVERY_CLIENT = {"code_challenge_method": "S256", "timeout": 10}
_ISSUER_ADVICE = (
    " The ISSUER setting must be the issuer that the provider names, with its metadata under that address."
    " At Entra, use the tenant's id. At Authentik, choose the issuer mode in which each provider has its own."
)
# After the first two: what Authlib, or we, raise on a reply that lacks the promised shape.
_FAILURES = (
    AuthlibBaseError,
    httpx2.HTTPError,
    InvalidInput,
    AttributeError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


class ProviderClient:
    """For any OpenID Connect provider. Whoever runs the server chose its address, so it may be an internal one."""

    def __init__(self, name: str, provider: Provider, public_url: str) -> None:
        self.name, self.provider, self._public_url = name, provider, public_url
        secret = provider.client_secret.get_secret_value()
        self._app: Any = OAuth().register(name, client_id=provider.client_id, client_secret=secret, **self._options())

    async def authorize_redirect(self, request: Request, again: bool) -> Response:
        """Keeps the state, the nonce and the PKCE verifier in `request.session`."""
        # Otherwise a provider at which the browser is signed in asks nothing. These two offer no more than a choice.
        prompt = "select_account" if self.provider.issuer in (GOOGLE_ISSUER, GITHUB_ISSUER) else "login"
        with self._explaining():
            redirect: Response = await self._app.authorize_redirect(
                request, f"{self._public_url}/login/{self.name}/callback", **({"prompt": prompt} if again else {})
            )
        return redirect

    async def receive(self, request: Request) -> ProvenIdentity:
        with self._explaining():
            return parse_request(ProvenIdentity, {"issuer": self.provider.issuer} | await self._person(request))

    def _options(self) -> dict[str, Any]:
        return {
            "server_metadata_url": f"{self.provider.issuer}/.well-known/openid-configuration",
            "client_kwargs": _EVERY_CLIENT | {"scope": "openid email profile"},
        }

    async def _person(self, request: Request) -> dict[str, Any]:
        # Google's ID tokens may name their issuer without its scheme.
        is_google = self.provider.issuer == GOOGLE_ISSUER
        checks = {"iss": {"values": [GOOGLE_ISSUER, "accounts.google.com"]}} if is_google else None
        try:
            token = await self._app.authorize_access_token(request, claims_options=checks)
        except _FAILURES:
            self._require_keys()
            raise
        if "id_token" not in token:
            raise ValueError("its reply has no ID token")
        claims = token["userinfo"]
        if "email" not in claims and "userinfo_endpoint" in self._app.server_metadata:
            claims = await self._app.userinfo(token=token)
        return {"subject": claims["sub"], "email": claims.get("email") or None, "name": claims.get("name")}

    def _require_keys(self) -> None:
        """If they were fetched. An empty set is not kept, so that choosing a key needs no restart."""
        metadata = self._app.server_metadata
        if metadata.get("jwks") in ({}, {"keys": []}):
            del metadata["jwks"]
            raise ValueError("it publishes no signing key. Choose one in its settings for this application.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        label = self.provider.label
        try:
            yield
        except MismatchingStateError:
            raise Unauthenticated(
                "This sign-in took too long, or began in another tab. Start again at {public_url}.",
                public_url=self._public_url,
            ) from None
        except _FAILURES as error:
            if isinstance(error, AuthlibBaseError) and error.error == "access_denied":
                raise Unauthenticated("The sign-in was cancelled or refused at {label}.", label=label) from None
            cause = f"{type(error).__name__} {quoted(str(error)[:300])}"
            advice = _ISSUER_ADVICE if isinstance(error, MismatchingIssuerError) else ""
            _log.warning("Signing in with %s failed: %s%s", self.name, cause, advice)
            raise Unauthenticated(
                "Signing in with {label} failed. The server's log has the cause.", label=label
            ) from None


class GitHubClient(ProviderClient):
    """GitHub signs people in by plain OAuth: there is no ID token, and its API says who they are."""

    def _options(self) -> dict[str, Any]:
        own = {"scope": "user:email", "token_endpoint_auth_method": "client_secret_post"}
        return {
            "authorize_url": f"{GITHUB_ISSUER}/login/oauth/authorize",
            "access_token_url": f"{GITHUB_ISSUER}/login/oauth/access_token",
            "api_base_url": "https://api.github.com/",
            "client_kwargs": _EVERY_CLIENT | own,
        }

    async def _person(self, request: Request) -> dict[str, Any]:
        token = await self._app.authorize_access_token(request)
        user = (await self._app.get("user", token=token)).raise_for_status().json()
        emails = (await self._app.get("user/emails", token=token)).raise_for_status().json()
        email = next((one["email"] for one in emails if one["primary"]), None)
        # The number, since a login name can be given up and taken by someone else.
        return {"subject": str(int(user["id"])), "email": email, "name": user.get("name")}


def install(app: FastAPI, settings: Settings) -> None:
    app.state.providers = {}
    for name, provider in settings.providers.items():
        kind = GitHubClient if provider.issuer == GITHUB_ISSUER else ProviderClient
        app.state.providers[name] = kind(name, provider, settings.public_url)
    # A sign-in that is under way lives in a signed cookie, so any worker can finish it.
    app.add_middleware(
        SessionMiddleware,
        secret_key=settings.secret,
        session_cookie="pursefold_sign_in",
        max_age=_SECONDS_AT_A_PROVIDER,
        path="/login",
    )
