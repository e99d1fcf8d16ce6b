"""Signing in with a password or a passkey, its second step, and signing out.

A fresh sign-in is the same sign-in, by someone who has a session. Its form has the field `again`.
"""

from datetime import timedelta

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.domain.errors import Refusal, TooOften, Unauthenticated
from pursefold.users.devices import remember_device
from pursefold.users.factors import (
    Proof,
    begin_second_step,
    caller_for_passkey,
    factors_of,
    finish_second_step,
    second_step,
)
from pursefold.users.identities import ways_in
from pursefold.users.passkeys import request_options
from pursefold.users.passwords import caller_for_password
from pursefold.users.pending_steps import STEP_LIFETIME
from pursefold.users.service import setup_code
from pursefold.users.sessions import caller_for_session, end_session, start_session
from pursefold_web.pages.users.devices import DEVICE_COOKIE, address_of, device_of, sender_of, session_secret
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router, set_session_cookie, site_of
from pursefold_web.ui.held_forms import GO_ON_PATH, take_held_form
from pursefold_web.ui.pages import redirect, render
from pursefold_web.ui.paths import own_path

router = page_router()

# The paths under /login have a hyphen, which no provider's name can have.
_SECOND_STEP_PATH = "/login/second-step"
_SECOND_STEP_COOKIE = "pursefold_second_step"
_DEVICE_COOKIE_LIFETIME = timedelta(days=400)  # the most that browsers allow


@router.get("/login")
def login_page(request: Request, again: str = "", back: str = "") -> Response:
    form = Form({"next": own_path(request.query_params.get("next")), "again": again, "back": back})
    return _login_form(request, form, has_ended=bool(session_secret(request)) and "next" in request.query_params)


@router.post("/login")
def log_in(request: Request, form: Posted) -> Response:
    try:
        caller = caller_for_password(site_of(request), form["email"], form["password"], sender_of(request))
    except Refusal as error:
        return sign_in_failed(request, form, error)
    return pass_first_step(request, caller, form["next"])


@router.get("/login/passkey-options")
def passkey_options(request: Request) -> Response:
    return Response(request_options(site_of(request)), media_type="application/json")


@router.post("/login/with-passkey")
def log_in_with_passkey(request: Request, form: Posted) -> Response:
    try:
        with once(site_of(request)):
            caller = caller_for_passkey(site_of(request), form["passkey"])
    except Refusal as error:
        return sign_in_failed(request, form, error)
    return sign_in_as(request, caller, form["next"])


@router.get(_SECOND_STEP_PATH)
def second_step_page(request: Request) -> Response:
    return _second_step_form(request, Form())


@router.post(_SECOND_STEP_PATH)
def take_second_step(request: Request, form: Posted) -> Response:
    site, secret = site_of(request), request.cookies.get(_SECOND_STEP_COOKIE, "")
    try:
        with once(site):
            caller, kept = finish_second_step(site, secret, proof_in(form), sender_of(request))
    except Refusal as error:
        return with_wait(_second_step_form(request, form.refused(error)), error)
    return sign_in_as(request, caller, kept["next"])


@router.get(GO_ON_PATH)
def go_on(request: Request, caller: SignedIn) -> Response:
    caller.require_fresh_sign_in()
    return render(request, "users/go_on.html", held=take_held_form(request, caller))


@router.post("/logout")
def log_out(request: Request) -> Response:
    site = site_of(request)
    end_session(site, session_secret(request))
    response = redirect("/login")
    set_session_cookie(response, site, None)
    return response


def proof_in(form: Form) -> Proof:
    return Proof(form["one_time_code"], form["passkey"])


def pass_first_step(request: Request, caller: Caller, return_to: str) -> Response:
    """For someone whose password was right, or for whom a provider has vouched."""
    if (secret := begin_second_step(caller, return_to)) is None:
        return sign_in_as(request, caller, return_to)
    response, seconds = redirect(_SECOND_STEP_PATH), int(STEP_LIFETIME.total_seconds())
    response.set_cookie(_SECOND_STEP_COOKIE, secret, seconds, path=_SECOND_STEP_PATH, httponly=True)
    return response


def sign_in_as(request: Request, caller: Caller, return_to: str) -> Response:
    """Start a session for someone who has proved who they are, with their second factor if they have one."""
    known, seconds = remember_device(caller, sender_of(request)), int(_DEVICE_COOKIE_LIFETIME.total_seconds())
    secret = start_session(caller, device_of(request), address_of(request), replacing=session_secret(request))
    response = redirect(own_path(return_to))
    set_session_cookie(response, caller.site, secret)
    response.set_cookie(DEVICE_COOKIE, known, seconds, httponly=True)
    return response


def sign_in_failed(request: Request, form: Form, error: Refusal) -> Response:
    return with_wait(_login_form(request, form.refused(error)), error)


def with_wait(page: Response, error: Refusal) -> Response:
    if isinstance(error, TooOften):
        page.headers["Retry-After"] = str(error.wait_seconds)
    return page


def _login_form(request: Request, form: Form, has_ended: bool = False) -> Response:
    site = site_of(request)
    values = {"form": form, "settings": site.settings}
    if form["again"] and (caller := caller_for_session(site, session_secret(request))):
        own = {"caller": caller, "ways": ways_in(caller), "factors": factors_of(caller), "back": own_path(form["back"])}
        return render(request, "users/sign_in_again.html", form.status, **values, **own)
    needs_setup = setup_code(site) is not None
    return render(request, "users/login.html", form.status, has_ended=has_ended, needs_setup=needs_setup, **values)


def _second_step_form(request: Request, form: Form) -> Response:
    try:
        caller = second_step(site_of(request), request.cookies.get(_SECOND_STEP_COOKIE, "")).caller
    except Unauthenticated as error:
        return sign_in_failed(request, Form(), error)
    return render(request, "users/second_step.html", form.status, form=form, caller=caller, factors=factors_of(caller))
