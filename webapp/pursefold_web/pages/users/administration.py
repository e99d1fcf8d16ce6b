"""The administrator's page."""

from functools import partial

from fastapi import Request, Response

from pursefold.core.threads import in_worker
from pursefold.users import administration
from pursefold.users.invitations import INVITATION_LIFETIME
from pursefold.users.passwords import RESET_LINK_LIFETIME
from pursefold_web.pages.users.links import link_to
from pursefold_web.ui.forms import Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_for_user

router = page_router("/admin")


@router.get("")
def administration_page(request: Request, caller: SignedIn) -> Response:
    users, invitations = administration.overview(caller)
    return render_for_user(request, caller, "users/administration.html", users=users, invitations=invitations)


@router.post("/users/{user}/reset-link")
async def make_reset_link(request: Request, caller: SignedIn, user: str) -> Response:
    email, path = await in_worker(partial(administration.make_reset_link_for, caller, user), writes=True)
    values = {"email": email, "link": link_to(request, path), "lifetime": RESET_LINK_LIFETIME}
    return await in_worker(partial(render_for_user, request, caller, "users/new_reset_link.html", **values))


@router.post("/users/{user}/role")
async def set_role(caller: SignedIn, form: Posted, user: str) -> Response:
    await in_worker(partial(administration.set_admin, caller, user, form["is_admin"] == "yes"), writes=True)
    return redirect("/account" if user == caller.user_id else "/admin")


@router.post("/invitations")
async def invite(request: Request, caller: SignedIn) -> Response:
    path = await in_worker(partial(administration.invite_to_server, caller), writes=True)
    values = {"link": link_to(request, path), "role": None, "lifetime": INVITATION_LIFETIME, "back": "/admin"}
    return await in_worker(partial(render_for_user, request, caller, "users/new_invitation.html", **values))


@router.post("/invitations/{invitation}/withdraw")
async def withdraw(caller: SignedIn, invitation: str) -> Response:
    await in_worker(partial(administration.withdraw_server_invitation, caller, invitation), writes=True)
    return redirect("/admin")
