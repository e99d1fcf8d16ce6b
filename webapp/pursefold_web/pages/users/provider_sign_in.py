"""The trip to a provider and back, to sign in or to link it to one's account."""

from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Request, Response

from pursefold.core.threads import in_worker
from pursefold.domain.errors import Forbidden, NotFound, Refusal
from pursefold.users.identities import link_identity, sign_in_or_up
from pursefold_web.pages.users.providers import ProviderClient
from pursefold_web.pages.users.sign_in import pass_first_step, sign_in_failed
from pursefold_web.ui.forms import Form
from pursefold_web.ui.guards import SignedIn, page_router, site_of, visitor
from pursefold_web.ui.pages import redirect
from pursefold_web.ui.paths import own_path

router = page_router("/login/{provider}")

# Both travel in a cookie, and a browser drops one of over 4 kB without a word.
_LONGEST_RETURN_PATH = 2_200
_LONGEST_CODE = 100


async def _chosen(request: Request, provider: str) -> ProviderClient:
    clients: dict[str, ProviderClient] = request.app.state.providers
    if provider not in clients:
        raise NotFound("This server offers no such way to sign in.")
    return clients[provider]


Chosen = Annotated[ProviderClient, Depends(_chosen)]


@router.get("")
async def start_signing_in(request: Request, client: Chosen, code: str = "", again: str = "") -> Response:
    """`code` is of an invitation or the set-up link, and counts only if the identity is new here."""
    path = own_path(request.query_params.get("next"))
    purpose = {"next": path if len(path) <= _LONGEST_RETURN_PATH else "/", "code": code[:_LONGEST_CODE]}
    if again:
        purpose["again"] = "yes"
    try:
        return await _go_to_provider(request, client, purpose)
    except Refusal as error:
        return await in_worker(partial(sign_in_failed, request, Form(purpose), error))


@router.post("/link")
async def start_linking(request: Request, caller: SignedIn, client: Chosen) -> Response:
    """A post, so that no other site can start it."""
    caller.require_fresh_sign_in()
    return await _go_to_provider(request, client, {"link_to": caller.user_id})


@router.get("/callback")
async def callback(request: Request, client: Chosen) -> Response:
    purpose = request.session.get("purpose", {})
    try:
        if "link_to" in purpose:
            return await _finish_linking(request, client, purpose["link_to"])
        return await _finish_signing_in(request, client, Form(purpose))
    finally:
        request.session.clear()


async def _go_to_provider(request: Request, client: ProviderClient, purpose: dict[str, Any]) -> Response:
    request.session.clear()  # One trip at a time, so that a state can only come back to its own purpose.
    request.session["purpose"] = purpose
    return await client.authorize_redirect(request, again="again" in purpose)


async def _finish_linking(request: Request, client: ProviderClient, user_id: str) -> Response:
    caller = await visitor(request)
    if caller is None or caller.user_id != user_id:
        raise Forbidden("Nothing was linked, because whoever began this is no longer signed in here.")
    await in_worker(partial(link_identity, caller, await client.receive(request)), writes=True)
    return redirect("/account?done=linked")


async def _finish_signing_in(request: Request, client: ProviderClient, purpose: Form) -> Response:
    try:
        proven = await client.receive(request)
        code = None if purpose["again"] else purpose["code"]
        caller, is_new = await in_worker(partial(sign_in_or_up, site_of(request), proven, code), writes=True)
    except Refusal as error:
        return await in_worker(partial(sign_in_failed, request, purpose, error))
    # The page of a code that was just used up is no place to return to.
    return_to = "/" if is_new and purpose["code"] else purpose["next"]
    return await in_worker(partial(pass_first_step, request, caller, return_to), writes=True)
