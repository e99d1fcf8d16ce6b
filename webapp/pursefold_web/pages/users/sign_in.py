"""Signing in with a password, and signing out."""

from functools import partial

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.threads import in_worker
from pursefold.domain.errors import Refusal, TooOften
from pursefold.users.passwords import caller_for_password
from pursefold.users.service import setup_code
from pursefold.users.sessions import end_session, start_session
from pursefold_web.pages.users.devices import address_of, device_of, session_secret
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import page_router, set_session_cookie, site_of
from pursefold_web.ui.pages import redirect, render
from pursefold_web.ui.paths import own_path

router = page_router()


@router.get("/login")
def login_page(request: Request) -> Response:
    form = Form({"next": own_path(request.query_params.get("next"))})
    return _login_form(request, form, has_ended=bool(session_secret(request)) and "next" in request.query_params)


@router.post("/login")
async def log_in(request: Request, form: Posted) -> Response:
    check = partial(caller_for_password, site_of(request), form["email"], form["password"], address_of(request))
    try:
        caller = await in_worker(check, writes=True)
    except Refusal as refusal:
        return await refuse_sign_in(request, form, refusal)
    return await sign_in_as(request, caller, form["next"])


@router.post("/logout")
async def log_out(request: Request) -> Response:
    site = site_of(request)
    await in_worker(partial(end_session, site, session_secret(request)), writes=True)
    response = redirect("/login")
    set_session_cookie(response, site, None)
    return response


async def sign_in_as(request: Request, caller: Caller, return_to: str) -> Response:
    """Start a session for someone who has proved who they are."""
    secret = await in_worker(partial(start_session, caller, device_of(request), address_of(request)), writes=True)
    response = redirect(own_path(return_to))
    set_session_cookie(response, caller.site, secret)
    return response


async def refuse_sign_in(request: Request, form: Form, refusal: Refusal) -> Response:
    page = await in_worker(partial(_login_form, request, form.refused(refusal)))
    if isinstance(refusal, TooOften):
        page.headers["Retry-After"] = str(refusal.wait_seconds)
    return page


def _login_form(request: Request, form: Form, has_ended: bool = False) -> Response:
    site = site_of(request)
    needs_setup = setup_code(site) is not None
    return render(
        request,
        "users/login.html",
        form.status,
        form=form,
        settings=site.settings,
        has_ended=has_ended,
        needs_setup=needs_setup,
    )
