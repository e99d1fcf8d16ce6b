"""A form that needs a fresh sign-in waits on the server, and is sent again once the person has signed in."""

import json
from functools import partial
from typing import NamedTuple
from urllib.parse import urlencode

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.threads import in_worker
from pursefold.domain.errors import NotFound
from pursefold.users.pending_steps import STEP_LIFETIME, Step, begin_step, end_step, find_step
from pursefold_web.ui.form_keys import KEY_FIELD
from pursefold_web.ui.guards import own_address
from pursefold_web.ui.page_route import SCRIPT_HEADER, for_script
from pursefold_web.ui.paths import lead_to, previous_page

GO_ON_PATH = "/login/go-on"
_COOKIE = "pursefold_held_form"


class HeldForm(NamedTuple):
    action: str
    fields: list[tuple[str, str]]
    came_from: str


async def ask_to_sign_in_again(request: Request, _: Exception) -> Response:
    is_post, came_from = request.method == "POST", previous_page(request)
    query = {"again": "yes", "next": GO_ON_PATH if is_post else own_address(request), "back": came_from}
    response = lead_to(request, f"/login?{urlencode(query)}", load=True)
    if is_post:
        sent = [(name, str(text)) for name, text in (await request.form()).multi_items() if name != KEY_FIELD]
        held = {"form": json.dumps(HeldForm(own_address(request), sent, came_from))}
        secret = await in_worker(partial(begin_step, request.state.caller, Step.HELD_FORM, held), writes=True)
        response.set_cookie(_COOKIE, secret, int(STEP_LIFETIME.total_seconds()), path=GO_ON_PATH, httponly=True)
    return for_script(response) if SCRIPT_HEADER in request.headers else response


def take_held_form(request: Request, caller: Caller) -> HeldForm:
    """It is given once, so that Back does not send it again."""
    secret = request.cookies.get(_COOKIE, "")
    held = find_step(caller.site, Step.HELD_FORM, secret)
    if not (held and held.caller.user_id == caller.user_id and end_step(caller.site, Step.HELD_FORM, secret)):
        raise NotFound("No form of yours is waiting. It was sent already, or it waited too long and was dropped.")
    return HeldForm(*json.loads(held.fields["form"]))
