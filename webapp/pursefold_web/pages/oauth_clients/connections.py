"""Connected apps and personal tokens."""

from typing import NamedTuple

from authlib.common.security import is_secure_transport
from fastapi import Request, Response

from pursefold.activity.connections import connection_activity
from pursefold.budgets.service import list_budgets
from pursefold.core.models import NoInput
from pursefold.core.read_counts import DAYS_KEPT
from pursefold.domain.access import Access, Toolset
from pursefold.domain.messages import message
from pursefold.users.tokens import (
    GrantLimits,
    NewGrant,
    create_token,
    get_grant,
    list_grants,
    lower_grant,
    revoke_grant,
    set_guarded_limits,
    set_paused,
)
from pursefold_web.pages.oauth_clients.grant_choices import (
    DEFAULT_LIMITS,
    chosen_budgets,
    chosen_limits,
    limits_form,
    ticked_at_first,
    typed_limits,
)
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router, site_of
from pursefold_web.ui.pages import redirect, render_for_user
from pursefold_web.ui.visits import say

router = page_router("/connections")

_DAYS_BY_DEFAULT = "90"


class Address(NamedTuple):
    """Where this person's apps find the server."""

    url: str
    has_oauth: bool


@router.get("")
def connections_page(request: Request, caller: SignedIn) -> Response:
    return render_for_user(
        request, caller, "oauth_clients/page.html", grants=list_grants(caller), address=_address(request)
    )


@router.get("/tokens/new")
def new_token_page(request: Request, caller: SignedIn) -> Response:
    form = Form(
        {"access": Access.GUARDED, "toolset": Toolset.FULL, "expires_in_days": _DAYS_BY_DEFAULT}
        | DEFAULT_LIMITS
        | ticked_at_first(list_budgets(caller, NoInput()).items)
    )
    return render_for_user(request, caller, "oauth_clients/new_token.html", form=form, levels=list(Access))


@router.post("/tokens/new")
def make_token(request: Request, caller: SignedIn, form: Posted) -> Response:
    days = None if form["expires_in_days"] == "never" else form["expires_in_days"] or _DAYS_BY_DEFAULT
    budgets, limits = chosen_budgets(form), chosen_limits(form, caller)
    grant = form.parse(NewGrant, "name", "access", "toolset", budgets=budgets, limits=limits, expires_in_days=days)
    with once(caller.site):
        token = create_token(caller, grant)
    values = {"grant": grant, "token": token, "url": _address(request).url}
    return render_for_user(request, caller, "oauth_clients/token.html", **values)


@router.get("/{grant}")
def connection_page(request: Request, caller: SignedIn, grant: str) -> Response:
    values = connection_activity(caller, grant)._asdict()
    values["limits"] = limits_form(values["grant"])
    return render_for_user(request, caller, "oauth_clients/connection.html", days_kept=DAYS_KEPT, **values)


@router.post("/{grant}/limits")
def save_limits(caller: SignedIn, grant: str, form: Posted) -> Response:
    limits = typed_limits(form, caller)
    with once(caller.site):
        set_guarded_limits(caller, grant, limits)
    say(message("Saved the limits."))
    return redirect(f"/connections/{grant}")


@router.post("/{grant}/pause")
def pause(caller: SignedIn, grant: str) -> Response:
    with once(caller.site):
        set_paused(caller, grant, True)
    return redirect(f"/connections/{grant}")


@router.post("/{grant}/resume")
def resume(caller: SignedIn, grant: str) -> Response:
    with once(caller.site):
        set_paused(caller, grant, False)
    return redirect(f"/connections/{grant}")


@router.get("/{grant}/lower")
def lower_page(request: Request, caller: SignedIn, grant: str) -> Response:
    held = get_grant(caller, grant)
    ticked = [("budget", budget.id) for budget in list_budgets(caller, NoInput()).items]
    form = Form([("access", held.access), ("all_budgets", "yes"), *ticked])  # The page leaves out what is not held.
    levels = [access for access in Access if held.access.covers(access)]
    return render_for_user(request, caller, "oauth_clients/lower.html", grant=held, form=form, levels=levels)


@router.post("/{grant}/lower")
def lower(caller: SignedIn, grant: str, form: Posted) -> Response:
    limits = form.parse(GrantLimits, "access", budgets=chosen_budgets(form))
    with once(caller.site):
        lower_grant(caller, grant, limits)
    return redirect("/connections")


@router.post("/{grant}/revoke")
def revoke(caller: SignedIn, grant: str) -> Response:
    with once(caller.site):
        revoke_grant(caller, grant)
    return redirect("/connections")


def _address(request: Request) -> Address:
    """With no base URL the server calls itself localhost, which is no use to someone on another machine."""
    settings, opened = site_of(request).settings, f"{request.url.scheme}://{request.url.netloc}"
    if settings.base_url or is_secure_transport(opened):
        return Address(settings.public_url, is_secure_transport(settings.public_url))
    return Address(opened, has_oauth=False)
