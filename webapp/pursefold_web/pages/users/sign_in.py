"""Signing in with a password, and signing out."""

from fastapi import Request, Response

from pursefold.core.caller import Caller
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
def log_in(request: Request, form: Posted) -> Response:
    try:
        caller = caller_for_password(site_of(request), form["email"], form["password"], address_of(request))
    except Refusal as error:
        return sign_in_failed(request, form, error)
    return sign_in_as(request, caller, form["next"])


@router.post("/logout")
def log_out(request: Request) -> Response:
    site = site_of(request)
    end_session(site, session_secret(request))
    response = redirect("/login")
    set_session_cookie(response, site, None)
    return response


def sign_in_as(request: Request, caller: Caller, return_to: str) -> Response:
    """Start a session for someone who has proved who they are."""
    secret = start_session(caller, device_of(request), address_of(request))
    response = redirect(own_path(return_to))
    set_session_cookie(response, caller.site, secret)
    return response


def sign_in_failed(request: Request, form: Form, error: Refusal) -> Response:
    page = _login_form(request, form.refused(error))
    if isinstance(error, TooOften):
        page.headers["Retry-After"] = str(error.wait_seconds)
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
