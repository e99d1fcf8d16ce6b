"""The administrator's page."""

from fastapi import Request, Response

from pursefold.users import administration
from pursefold.users.invitations import INVITATION_LIFETIME
from pursefold.users.passwords import RESET_LINK_LIFETIME
from pursefold_web.pages.users.links import link_to
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_for_user

router = page_router("/admin")


@router.get("")
def administration_page(request: Request, caller: SignedIn) -> Response:
    return render_for_user(request, caller, "users/administration.html", **administration.overview(caller)._asdict())


@router.post("/users/{user}/reset-link")
def make_reset_link(request: Request, caller: SignedIn, user: str) -> Response:
    with once(caller.site):
        email, path = administration.make_reset_link_for(caller, user)
    values = {"email": email, "link": link_to(request, path), "lifetime": RESET_LINK_LIFETIME}
    return render_for_user(request, caller, "users/new_reset_link.html", **values)


@router.post("/users/{user}/role")
def set_role(caller: SignedIn, form: Posted, user: str) -> Response:
    with once(caller.site):
        administration.set_admin(caller, user, form["is_admin"] == "yes")
    return redirect("/account" if user == caller.user_id else "/admin")


@router.post("/invitations")
def invite(request: Request, caller: SignedIn) -> Response:
    with once(caller.site):
        path = administration.invite_to_server(caller)
    values = {"link": link_to(request, path), "role": None, "lifetime": INVITATION_LIFETIME, "back": "/admin"}
    return render_for_user(request, caller, "users/new_invitation.html", **values)


@router.post("/invitations/{invitation}/withdraw")
def withdraw(caller: SignedIn, invitation: str) -> Response:
    with once(caller.site):
        administration.withdraw_server_invitation(caller, invitation)
    return redirect("/admin")
