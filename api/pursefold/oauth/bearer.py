"""From a request's Authorization header to a caller."""

from fastapi.security.utils import get_authorization_scheme_param
from starlette.requests import Request

from pursefold.domain.errors import Unauthenticated
from pursefold.services.core.caller import Caller
from pursefold.services.core.site import Site
from pursefold.services.core.threads import in_worker
from pursefold.services.people.tokens import caller_for_token


async def authenticate(site: Site, request: Request) -> Caller:
    scheme, token = get_authorization_scheme_param(request.headers.get("Authorization"))
    if scheme.lower() != "bearer" or not token:
        raise Unauthenticated("Send a token in the header 'Authorization: Bearer TOKEN'.")
    return await in_worker(lambda: caller_for_token(site, token))
