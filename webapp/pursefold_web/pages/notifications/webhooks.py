"""A budget's webhooks, with the log of each."""

from urllib.parse import quote

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.messages import message
from pursefold.notifications import webhooks
from pursefold.notifications.posts import is_accepted
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_for_user, render_in_budget
from pursefold_web.ui.visits import say

router = page_router("/budgets/{budget}/settings/webhooks")


@router.get("")
def webhooks_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _page(request, caller, budget, Form([("event", "changes"), ("event", "proposals")]))


@router.post("")
def add_webhook(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    events = {f"for_{name}": name in form.all("event") for name in ("changes", "proposals")}
    try:
        wanted = form.parse(webhooks.NewWebhook, "url", **events)
        with once(caller.site):
            secret = webhooks.create_webhook(caller, budget, wanted)
    except (Conflict, InvalidInput) as error:
        return _page(request, caller, budget, form.refused(error))
    # Outside the budget's frame, which would refresh itself and lose the secret.
    return render_for_user(request, caller, "notifications/webhook_secret.html", secret=secret, back=_path(budget))


@router.post("/{webhook}/test")
def send_test(caller: SignedIn, budget: str, webhook: str) -> Response:
    with once(caller.site):
        status = webhooks.send_test(caller, budget, webhook)
    if status is None:
        say(message("The test got no answer. The address must be public, or allowed by the server's operator."))
    elif is_accepted(status):
        say(message("The test was delivered."))
    else:
        say(message("The test was refused with the status {status}.", status=status))
    return redirect(_path(budget))


@router.post("/{webhook}/delete")
def delete_webhook(caller: SignedIn, budget: str, webhook: str) -> Response:
    with once(caller.site):
        webhooks.delete_webhook(caller, budget, webhook)
    return redirect(_path(budget))


def _page(request: Request, caller: Caller, budget: str, form: Form) -> Response:
    with reading(caller, budget) as context:
        found = webhooks.list_webhooks(context)
        return render_in_budget(request, context, "notifications/webhooks.html", form.status, form=form, webhooks=found)


def _path(budget: str) -> str:
    return f"/budgets/{quote(budget)}/settings/webhooks"
