"""What any code may need of the request that it serves: its locale, and the toast that its reply will show."""

import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute

from pursefold.domain.errors import InvalidInput, NotFound
from pursefold_web.locales.formats import INTERNATIONAL_ENGLISH, PageLocale
from pursefold_web.ui.display import display_of

# A cookie outlasts any redirect. static/js/undo.js shows it and removes it.
TOAST_COOKIE = "pursefold_toast"
_TOAST_SECONDS = 30
# Escaped, a character takes up to 12 of a cookie's 4,096 bytes.
_TOAST_CHARACTERS = 200
_DATES_IN_ADDRESSES = ("start_date", "end_date", "as_of", "since")


@dataclass
class _Visit:
    locale: PageLocale
    toast: dict[str, str] | None = None


_visit: ContextVar[_Visit | None] = ContextVar("visit", default=None)


class PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_visit(request: Request) -> Response:
            if "\0" in request.scope["path"]:
                raise NotFound("No page has a NUL character in its address.")
            visit = _Visit(display_of(request).locale)
            asked = request.query_params.multi_items() if request.method == "GET" else []
            if (query := [(name, _in_address(visit.locale, name, text)) for name, text in asked]) != asked:
                return RedirectResponse(f"{quote(request.scope['path'])}?{urlencode(query)}", 303)
            token = _visit.set(visit)
            try:
                response = await handle(request)
            finally:
                _visit.reset(token)
            if visit.toast:
                toast = quote(json.dumps(visit.toast, ensure_ascii=False), safe="")
                response.set_cookie(TOAST_COOKIE, toast, max_age=_TOAST_SECONDS, samesite="strict")
            return response

        return handle_visit


def _in_address(locale: PageLocale, name: str, text: str) -> str:
    """A typed date becomes an ISO date, so that a bookmark or a shared link means the same day in every locale."""
    with suppress(InvalidInput):
        if name in _DATES_IN_ADDRESSES:
            return locale.read_day(text).isoformat()
    return text


def current_locale() -> PageLocale:
    visit = _visit.get()
    return visit.locale if visit else INTERNATIONAL_ENGLISH


def say(text: str) -> None:
    """Shows a toast on the page that follows. After a change it replaces the summary, and Undo stays."""
    _add_to_toast(text=text if len(text) <= _TOAST_CHARACTERS else text[: _TOAST_CHARACTERS - 1] + "…")


def offer_undo(budget_id: str, change_id: str, summary: str) -> None:
    say(current_locale().summary(summary))
    _add_to_toast(undo=f"/budgets/{budget_id}/changes/{change_id}/undo")


def _add_to_toast(**parts: str) -> None:
    if visit := _visit.get():
        visit.toast = (visit.toast or {}) | parts
