"""Turning a template into a reply."""

import datetime as dt
from decimal import Decimal
from typing import Any

from babel.dates import format_timedelta
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pursefold.domain.access import Access
from pursefold.domain.text import counted
from pursefold.services.accounts import list_accounts
from pursefold.services.budgets import budget_view, list_budgets
from pursefold.services.core import clock
from pursefold.services.core.caller import Caller
from pursefold.services.core.context import Context
from pursefold.services.core.models import NoInput
from pursefold_web.pages import assets


def money(amount: Decimal) -> str:
    """With grouping, all the decimals that it came with, and a minus sign as wide as a digit."""
    return f"{amount:,f}".replace("-", "\N{MINUS SIGN}")


def day(date: dt.date) -> str:
    return f"{date.day} {date:%b %Y}"


def ago(moment: dt.datetime) -> str:
    """Such as "3 hours ago", which is right in every time zone."""
    passed = clock.now() - moment
    return (
        "just now" if passed < dt.timedelta(minutes=1) else format_timedelta(-passed, add_direction=True, locale="en")
    )


templates = Environment(
    loader=FileSystemLoader(assets.TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.globals.update(static=assets.static_url, icon=assets.icon)
templates.filters.update(money=money, day=day, ago=ago, counted=counted)


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """For a template that extends bare.html."""
    return HTMLResponse(templates.get_template(template).render(values, request=request), status)


def render_for_user(
    request: Request, caller: Caller, template: str, status: int = 200, /, **values: Any
) -> HTMLResponse:
    """For a template that extends frame.html and is about no one budget. It reads the database."""
    budgets = list_budgets(caller, NoInput()).items
    return render(request, template, status, caller=caller, budget=None, budgets=budgets, **values)


def render_in_budget(
    request: Request, context: Context, template: str, status: int = 200, /, **values: Any
) -> HTMLResponse:
    """For a template that extends frame.html and shows one budget. It refreshes itself when that budget changes."""
    frame = {
        "caller": context.caller,
        "budget": budget_view(context),
        "accounts": list_accounts.within(context, NoInput()).items,
        "home": f"/budgets/{context.budget.id}",
        "can_write": context.access is Access.WRITE,
    }
    return render(request, template, status, **frame, **values)


def redirect(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)
