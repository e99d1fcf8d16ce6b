"""The OAuth endpoints that programs call. None of them redirects or reads a cookie."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pursefold.core import clock
from pursefold.core.rate_limit import RateLimit
from pursefold.core.shares import Load
from pursefold.core.site import Site
from pursefold.core.threads import in_worker
from pursefold.domain.errors import InvalidInput, TooLarge, TooOften
from pursefold.oauth import discovery
from pursefold.oauth.adapters import ParsedRequest
from pursefold.oauth.error_log import log_error
from pursefold.oauth.senders import turn_for
from pursefold.oauth.tokens import TokenServer
from pursefold.oauth_clients.metadata import NoUsableRedirect
from pursefold.oauth_clients.registration import Registration, register_client
from pursefold.users.throttle import network_of
from pursefold.users.tokens import Resource

REGISTRATIONS_PER_MINUTE = 60
_FORM_TYPE = "application/x-www-form-urlencoded"
_FORM_BYTES = 32 * 1024

_Endpoint = Callable[[Request], Awaitable[Response]]


def build_routes(site: Site) -> list[Route]:
    settings, resource_path = site.settings, discovery.RESOURCE_METADATA_PATH
    documents = {
        discovery.SERVER_METADATA_PATH: discovery.server_metadata(settings),
        resource_path: discovery.resource_metadata(settings, Resource.MCP),  # Clients try this one second.
        **{resource_path + resource: discovery.resource_metadata(settings, resource) for resource in Resource},
    }
    limit = RateLimit(REGISTRATIONS_PER_MINUTE, "registrations")
    endpoints: list[tuple[str, str, _Endpoint]] = [
        *(("GET", path, partial(_publish, document)) for path, document in documents.items()),
        ("POST", discovery.REGISTER_PATH, partial(_register, site, limit)),
        ("POST", discovery.TOKEN_PATH, partial(_answer_form, site, "token request", TokenServer.create_token_response)),
        ("POST", discovery.REVOKE_PATH, partial(_answer_form, site, "revocation", _revoke)),
    ]
    available = discovery.is_available(settings)
    return [Route(path, answer if available else _needs_https, methods=[method]) for method, path, answer in endpoints]


async def _publish(document: dict[str, Any], _: Request) -> Response:
    return JSONResponse(document)


async def _needs_https(request: Request) -> Response:
    return _refuse(f"request for {request.scope['path']}", 404, "insecure_transport", discovery.NEEDS_HTTPS)


async def _register(site: Site, limit: RateLimit, request: Request) -> Response:
    try:
        if site.settings.rate_limit:
            limit.count(network_of(request.client.host if request.client else ""))
        async with turn_for(request, None, Load.WRITE):
            registration = await in_worker(partial(register_client, site, await request.body()), writes=True)
    except TooOften as error:
        return _put_off("registration", error)
    except NoUsableRedirect as error:
        return _refuse("registration", 400, "invalid_redirect_uri", str(error))
    except (InvalidInput, TooLarge) as error:
        return _refuse("registration", 400, "invalid_client_metadata", str(error))
    return JSONResponse(_what_was_kept(registration), 201)


def _what_was_kept(registration: Registration) -> dict[str, Any]:
    client, secret = registration
    reply = {
        "client_id": client.id,
        "client_id_issued_at": int(clock.now().timestamp()),
        "client_secret": secret,
        "client_secret_expires_at": 0 if secret else None,
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "grant_types": discovery.GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": client.auth_methods[0],
        "jwks_uri": client.jwks_uri,
    }
    return {name: value for name, value in reply.items() if value is not None}


async def _answer_form(
    site: Site, step: str, answer: Callable[[TokenServer, ParsedRequest], Response], request: Request
) -> Response:
    try:
        async with turn_for(request, None, Load.WRITE):
            return await _read_and_answer(site, step, answer, request)
    except TooOften as error:
        return _put_off(step, error)


async def _read_and_answer(
    site: Site, step: str, answer: Callable[[TokenServer, ParsedRequest], Response], request: Request
) -> Response:
    body = await request.body()
    if not request.headers.get("Content-Type", "").lower().startswith(_FORM_TYPE) or len(body) > _FORM_BYTES:
        return _refuse(step, 400, "invalid_request", f"Send a body of {_FORM_TYPE}, up to {_FORM_BYTES // 1024} kB.")
    # From the base URL, since a proxy hides the scheme.
    parsed = ParsedRequest("POST", site.settings.public_url + request.scope["path"], QueryParams(body), request.headers)
    return await in_worker(lambda: answer(TokenServer(site, step), parsed), writes=True)


def _revoke(server: TokenServer, request: ParsedRequest) -> Response:
    return server.create_endpoint_response("revocation", request)


def _put_off(step: str, error: TooOften) -> Response:
    return _refuse(step, 429, "temporarily_unavailable", str(error), {"Retry-After": str(error.wait_seconds)})


def _refuse(step: str, status: int, error: str, cause: str, headers: Mapping[str, str] | None = None) -> Response:
    log_error(step, f"{error}. {cause}")
    return JSONResponse({"error": error, "error_description": cause}, status, headers)
