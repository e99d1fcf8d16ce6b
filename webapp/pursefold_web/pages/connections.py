"""Personal tokens, for agents and scripts."""

from functools import partial

from fastapi import Request, Response

from pursefold.domain.access import Access, Toolset
from pursefold.services.core.threads import in_worker
from pursefold.services.people.tokens import NewGrant, create_token, list_grants, revoke_grant
from pursefold_web.pages.forms import FieldRefusal, Form, Posted
from pursefold_web.pages.guards import SignedIn, page_router
from pursefold_web.pages.rendering import redirect, render_for_user

router = page_router("/connections")


@router.get("")
def connections_page(request: Request, caller: SignedIn) -> Response:
    return render_for_user(request, caller, "connections/page.html", grants=list_grants(caller))


@router.get("/tokens/new")
def new_token_page(request: Request, caller: SignedIn) -> Response:
    form = Form({"access": Access.READ, "toolset": Toolset.FULL})
    return render_for_user(request, caller, "connections/new_token.html", form=form, levels=list(Access))


@router.post("/tokens/new")
async def make_token(request: Request, caller: SignedIn, form: Posted) -> Response:
    budgets = None if "all_budgets" in form else form.all("budget")
    if budgets == []:
        raise FieldRefusal("budgets", "Choose at least one budget, or all of them.")
    grant = form.parse(NewGrant, "name", "access", "toolset", budgets=budgets)
    token = await in_worker(partial(create_token, caller, grant), writes=True)
    return await in_worker(
        partial(render_for_user, request, caller, "connections/token.html", grant=grant, token=token)
    )


@router.post("/{grant}/revoke")
async def revoke(caller: SignedIn, grant: str) -> Response:
    await in_worker(partial(revoke_grant, caller, grant), writes=True)
    return redirect("/connections")
