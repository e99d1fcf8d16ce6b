"""Choosing what to be told, and turning push on in this browser."""

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from pursefold.budgets.service import list_budgets
from pursefold.core.caller import Caller
from pursefold.core.models import NoInput
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.money import Currency
from pursefold.notifications import push
from pursefold.notifications.choices import get_choices, save_choices
from pursefold_web.pages.users.devices import session_secret
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import money, redirect, render_for_user
from pursefold_web.ui.visits import current_locale, say
from pursefold_web.ui.writes import typed_amount

router = page_router("/notifications")


@router.get("/settings")
def settings_page(request: Request, caller: SignedIn) -> Response:
    choices, large_charges = get_choices(caller)
    fields = [("topic", topic.value) for topic in choices.topics] + [("with_amounts", "true")] * choices.with_amounts
    fields += [(f"large_{budget_id}", money(amount)) for budget_id, amount in large_charges.items()]
    return _settings_form(request, caller, Form(fields))


@router.post("/settings")
def save_settings(request: Request, caller: SignedIn, form: Posted) -> Response:
    try:
        large_charges = {
            one.id: typed_amount(form, f"large_{one.id}", Currency(one.currency, one.decimals))
            for one in list_budgets(caller, NoInput()).items
        }
    except InvalidInput as error:
        return _settings_form(request, caller, form.refused(error))
    with once(caller.site):
        save_choices(caller, form.all("topic"), bool(form["with_amounts"]), large_charges)
    say(message("Saved."))
    return redirect("/notifications/settings")


@router.get("/push")
def push_state(request: Request, caller: SignedIn) -> Response:
    is_on = push.is_subscribed(caller, session_secret(request))
    return JSONResponse({"key": push.public_key(caller.site), "is_on": is_on})


@router.post("/push/on")
def turn_push_on(request: Request, caller: SignedIn, form: Posted) -> Response:
    subscription = form.parse(push.NewSubscription, "endpoint", "p256dh", "auth")
    push.subscribe(caller, session_secret(request), subscription, current_locale().tag)
    return Response(status_code=204)


@router.post("/push/off")
def turn_push_off(request: Request, caller: SignedIn) -> Response:
    push.unsubscribe(caller, session_secret(request))
    return Response(status_code=204)


def _settings_form(request: Request, caller: Caller, form: Form) -> Response:
    return render_for_user(request, caller, "notifications/settings.html", form.status, form=form)
