"""The page on which a person lets an app in."""

from fastapi import Request, Response

from pursefold.budgets.service import list_budgets
from pursefold.core.caller import Caller
from pursefold.core.models import NoInput
from pursefold.domain.access import Toolset
from pursefold.domain.errors import Refusal
from pursefold.oauth.authorization import Authorization
from pursefold.oauth.discovery import AUTHORIZE_PATH
from pursefold.oauth_clients.consent import Ask, Choice
from pursefold_web.pages.oauth_clients.grant_choices import (
    DEFAULT_LIMITS,
    chosen_budgets,
    chosen_limits,
    ticked_at_first,
)
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import render

router = page_router()


@router.get(AUTHORIZE_PATH)
def consent_page(request: Request, caller: SignedIn) -> Response:
    ask = Authorization(caller, request.query_params).read()
    return _consent_form(request, caller, ask) if isinstance(ask, Ask) else ask


@router.post(AUTHORIZE_PATH)
def decide(request: Request, caller: SignedIn, form: Posted) -> Response:
    """The form posts to the page's own address, so the app's request is checked anew and nothing of it is stored."""
    authorization = Authorization(caller, request.query_params)
    ask = authorization.read()
    if not isinstance(ask, Ask):
        return ask
    if form["decision"] != "allow":
        return authorization.deny(ask)
    try:
        toolset, limits = form["toolset"] or Toolset.FULL, chosen_limits(form, caller)
        choice = form.parse(Choice, "access", toolset=toolset, budgets=chosen_budgets(form), limits=limits)
        with once(caller.site):
            return authorization.allow(ask, choice)
    except Refusal as error:
        return _consent_form(request, caller, ask, form.refused(error))


def _consent_form(request: Request, caller: Caller, ask: Ask, form: Form | None = None) -> Response:
    budgets = list_budgets(caller, NoInput()).items
    if form is None:
        chosen = {"access": ask.preselected.value, "toolset": Toolset.FULL.value}
        form = Form(chosen | DEFAULT_LIMITS | ticked_at_first(budgets))
    return render(
        request, "oauth_clients/consent.html", form.status, form=form, ask=ask, caller=caller, budgets=budgets
    )
