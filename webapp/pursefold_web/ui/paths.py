"""Where a reply may lead."""

import re

from fastapi import Request, Response
from fastapi.responses import RedirectResponse


def own_path(address: str | None, otherwise: str = "/") -> str:
    """The address, if it is a path on this site. Browsers read a backslash as a slash, and skip tabs and newlines."""
    return address if address and re.fullmatch(r"/(?![/\\])[!-~]*", address) else otherwise


def previous_page(request: Request, otherwise: str = "/") -> str:
    """The page whose form sent this request. An error's page, which has no address, passes on the one before it."""
    if came_from := own_path(str(getattr(request.state, "came_from", "")), ""):
        return came_from
    origin_and_path = re.fullmatch(r"https?://[^/]+(/.*)", request.headers.get("Referer", ""))
    return own_path(origin_and_path and origin_and_path[1], otherwise)


def lead_to(request: Request, path: str, *, load: bool) -> Response:
    """With `load`, htmx loads the page anew, and does not morph this one into it."""
    if load and "HX-Request" in request.headers:
        return Response(headers={"HX-Redirect": path})
    return RedirectResponse(path, 303)
