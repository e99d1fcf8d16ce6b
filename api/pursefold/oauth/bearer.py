"""From a request's Authorization header to a caller."""

from collections.abc import Awaitable, Callable

from fastapi.security.utils import get_authorization_scheme_param
from starlette.exceptions import HTTPException
from starlette.requests import Request

from pursefold.core.caller import Caller
from pursefold.core.rate_limit import RateLimit
from pursefold.core.site import Site
from pursefold.core.threads import in_worker
from pursefold.domain import limits
from pursefold.domain.errors import Unauthenticated
from pursefold.oauth import discovery
from pursefold.oauth.error_log import log_error
from pursefold.oauth.senders import turn_to_look_up
from pursefold.users.tokens import Resource, caller_for_token


def authenticator(site: Site) -> Callable[[Request], Awaitable[Caller]]:
    """One for all doors, so that a token's requests are counted together."""
    rate_limit = RateLimit(limits.REQUESTS_PER_MINUTE, "requests")

    async def authenticate(request: Request) -> Caller:
        caller = await _caller_of(site, request)
        if site.settings.rate_limit:
            rate_limit.count(str(caller.grant_id))
        return caller

    return authenticate


async def _caller_of(site: Site, request: Request) -> Caller:
    resource = Resource.MCP if request.scope["path"] == Resource.MCP else Resource.REST
    scheme, token = get_authorization_scheme_param(request.headers.get("Authorization"))
    if scheme.lower() != "bearer" or not token:
        raise _challenge(site, resource, "Send a token in the header 'Authorization: Bearer TOKEN'.")
    try:
        async with turn_to_look_up(request, token):
            return await in_worker(lambda: caller_for_token(site, token, resource))
    except Unauthenticated as error:
        log_error(f"bearer token at {resource}", str(error))
        raise _challenge(site, resource, str(error), 'error="invalid_token"') from None


def _challenge(site: Site, resource: Resource, detail: str, *parameters: str) -> HTTPException:
    """It names no scope, so that a client asks for all of them and the person chooses."""
    if discovery.is_available(site.settings):
        address = site.settings.public_url + discovery.RESOURCE_METADATA_PATH + resource
        parameters = (f'resource_metadata="{address}"', *parameters)
    return HTTPException(401, detail, {"WWW-Authenticate": f"Bearer {', '.join(parameters)}".strip()})
