"""Links that one person passes on to another."""

from typing import NamedTuple

from fastapi import Request

from pursefold_web.ui.guards import site_of


class Link(NamedTuple):
    url: str
    is_local: bool
    """Whether only this machine can open it."""


def link_to(request: Request, path: str) -> Link:
    """With no base URL the server calls itself localhost, so the address that its sender opened serves better."""
    if base_url := site_of(request).settings.base_url:
        return Link(base_url + path, is_local=False)
    opened = request.url
    return Link(f"{opened.scheme}://{opened.netloc}{path}", opened.hostname in ("localhost", "127.0.0.1", "::1"))
