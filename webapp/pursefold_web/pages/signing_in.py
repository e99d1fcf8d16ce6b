"""Setting up the first account, signing in and signing out."""

from functools import partial

from fastapi import Request, Response

from pursefold.domain.errors import Forbidden, InvalidInput, Refusal
from pursefold.services.core.caller import Caller
from pursefold.services.core.threads import in_worker
from pursefold.services.people import users
from pursefold.services.people.sessions import end_session, start_session
from pursefold_web.pages.forms import Form, Posted
from pursefold_web.pages.guards import SESSION_COOKIE, own_path, page_router, set_session_cookie, site_of
from pursefold_web.pages.rendering import redirect, render

router = page_router()


@router.get("/setup")
def setup_page(request: Request, code: str = "") -> Response:
    site = site_of(request)
    if users.setup_code(site) is None:
        return redirect("/")
    if not users.is_setup_code(site, code):
        raise Forbidden("This set-up link is wrong. Open the whole link that the server printed when it started.")
    return _setup_form(request, Form({"code": code}))


@router.post("/setup")
async def set_up(request: Request, form: Posted) -> Response:
    try:
        user = form.parse(users.NewUser, "email", "password")
    except InvalidInput as refusal:
        return _setup_form(request, form.refused(refusal))
    caller = await in_worker(partial(users.add_first_user, site_of(request), form["code"], user), writes=True)
    return await sign_in_as(caller, "/")


@router.get("/login")
def login_page(request: Request) -> Response:
    form = Form({"next": own_path(request.query_params.get("next"))})
    has_ended = SESSION_COOKIE in request.cookies and "next" in request.query_params
    needs_setup = users.setup_code(site_of(request)) is not None
    return render(request, "login.html", form=form, has_ended=has_ended, needs_setup=needs_setup)


@router.post("/login")
async def log_in(request: Request, form: Posted) -> Response:
    try:
        caller = await in_worker(partial(users.caller_for_password, site_of(request), form["email"], form["password"]))
    except Refusal as refusal:
        return render(
            request, "login.html", form.refused(refusal).status, form=form, has_ended=False, needs_setup=False
        )
    return await sign_in_as(caller, form["next"])


@router.post("/logout")
async def log_out(request: Request) -> Response:
    site = site_of(request)
    await in_worker(partial(end_session, site, request.cookies.get(SESSION_COOKIE, "")), writes=True)
    response = redirect("/login")
    set_session_cookie(response, site, None)
    return response


async def sign_in_as(caller: Caller, return_to: str) -> Response:
    """Start a session for someone who has proved who they are."""
    response = redirect(own_path(return_to))
    set_session_cookie(response, caller.site, await in_worker(partial(start_session, caller), writes=True))
    return response


def _setup_form(request: Request, form: Form) -> Response:
    return render(request, "setup.html", form.status, form=form, shortest_password=users.SHORTEST_PASSWORD)
