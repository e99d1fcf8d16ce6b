"""Who a page is for, and where a post may come from."""

from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Request, Response

from pursefold.core.caller import Caller
from pursefold.core.site import Site
from pursefold.domain.errors import Forbidden, Unauthenticated
from pursefold.users.sessions import SESSION_LIFETIME
from pursefold_web.ui.forms import read_fields
from pursefold_web.ui.page_route import PageRoute
from pursefold_web.ui.paths import previous_page
from pursefold_web.ui.visitors import SESSION_COOKIE as SESSION_COOKIE


class SignInNeeded(Unauthenticated):
    def __init__(self, return_to: str) -> None:
        super().__init__("Your sign-in has ended.")
        self.return_to = return_to


def page_router(prefix: str = "") -> APIRouter:
    """Every page belongs to one of these, so that no post goes unguarded."""
    guards = [Depends(require_own_origin)]
    return APIRouter(prefix=prefix, include_in_schema=False, dependencies=guards, route_class=PageRoute)


async def require_own_origin(request: Request) -> None:
    """Stops cross-site request forgery by two headers that a browser sets and no page can."""
    if request.method in ("GET", "HEAD"):
        return
    if fetch_site := request.headers.get("Sec-Fetch-Site"):
        is_own = fetch_site == "same-origin"
    else:  # Browsers leave it out over plain HTTP, except to localhost.
        own = (site_of(request).settings.public_url, f"{request.url.scheme}://{request.url.netloc}")
        is_own = request.headers.get("Origin") in own
    if not is_own:
        raise Forbidden(
            "Nothing was changed: the Origin of this form is not Pursefold. Open the page here and send it again."
        )


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def visitor(request: Request) -> Caller | None:
    caller: Caller | None = request.state.visitor
    return caller


async def signed_in(request: Request) -> Caller:
    if caller := await visitor(request):
        request.state.caller = caller
        # Its key is needed before anything else can be refused. An upload's handler reads its own fields.
        if request.headers.get("Content-Type", "").startswith("application/x-www-form-urlencoded"):
            await read_fields(request)
        return caller
    raise SignInNeeded(own_address(request) if request.method == "GET" else previous_page(request))


def own_address(request: Request) -> str:
    return quote(request.scope["path"]) + (f"?{query}" if (query := request.url.query) else "")


SignedIn = Annotated[Caller, Depends(signed_in)]


def set_session_cookie(response: Response, site: Site, secret: str | None) -> None:
    """With no secret, it removes the cookie."""
    response.set_cookie(
        SESSION_COOKIE,
        secret or "",
        max_age=int(SESSION_LIFETIME.total_seconds()) if secret else 0,
        httponly=True,
        samesite="lax",  # People reach the consent page from another site, and must arrive signed in.
        secure=site.settings.public_url.startswith("https:"),
    )
