"""Making an account, the first one too, and accepting an invitation."""

from typing import Annotated

from fastapi import Depends, Request, Response

from pursefold.core.caller import Caller
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.users.invitations import INVITATION_PATH, accept_invitation, read_invitation
from pursefold.users.service import SHORTEST_PASSWORD, NewUser, OwnName, rename_user, setup_code
from pursefold.users.sign_up import require_admission, sign_up
from pursefold.users.throttle import network_of
from pursefold_web.pages.users.devices import address_of
from pursefold_web.pages.users.sign_in import sign_in_as
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router, site_of, visitor
from pursefold_web.ui.pages import redirect, render
from pursefold_web.ui.paths import own_path

router = page_router()

SIGN_UPS_PER_MINUTE = 10


@router.get("/setup")
def setup_page(request: Request, code: str = "") -> Response:
    if setup_code(site_of(request)) is None:
        return redirect("/")
    require_admission(site_of(request), code)
    return _sign_up_form(request, Form({"code": code}))


@router.get("/signup")
def sign_up_page(request: Request) -> Response:
    require_admission(site_of(request), "")
    return _sign_up_form(request, Form({"next": own_path(request.query_params.get("next"))}))


@router.post("/signup")
def make_account(request: Request, form: Posted) -> Response:
    site = site_of(request)
    require_admission(site, form["code"])
    try:
        user = form.parse(NewUser, "name", "email", "password")
        if site.settings.rate_limit:
            request.app.state.sign_ups.count(network_of(address_of(request)))
        with blaming("email", Conflict), once(site):
            caller = sign_up(site, form["code"], user)
    except InvalidInput as error:
        return _sign_up_form(request, form.refused(error))
    return sign_in_as(request, caller, form["next"])


@router.get(INVITATION_PATH)
def invitation_page(request: Request, caller: Annotated[Caller | None, Depends(visitor)], code: str = "") -> Response:
    if caller is None:
        read_invitation(site_of(request), code)
        return _sign_up_form(request, Form({"code": code}))
    return _invitation_form(request, caller, Form({"code": code}))


@router.post(INVITATION_PATH)
def accept(request: Request, caller: SignedIn, form: Posted) -> Response:
    try:
        named = form.parse(OwnName, "name")
    except InvalidInput as error:
        return _invitation_form(request, caller, form.refused(error))
    with once(caller.site):
        budget_id = accept_invitation(caller, form["code"])
        if named.name:
            rename_user(caller, named)
    return redirect(f"/budgets/{budget_id}")


def _invitation_form(request: Request, caller: Caller, form: Form) -> Response:
    values = {"form": form, "caller": caller, "invitation": read_invitation(caller.site, form["code"])}
    return render(request, "users/invitation.html", form.status, **values)


def _sign_up_form(request: Request, form: Form) -> Response:
    site = site_of(request)
    is_first = setup_code(site) is not None
    return render(
        request,
        "users/sign_up.html",
        form.status,
        form=form,
        settings=site.settings,
        is_first=is_first,
        invitation=read_invitation(site, form["code"]) if form["code"] and not is_first else None,
        shortest_password=SHORTEST_PASSWORD,
    )
