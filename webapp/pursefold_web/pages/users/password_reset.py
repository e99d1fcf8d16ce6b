"""Getting back in by a reset link."""

from fastapi import Request, Response

from pursefold.domain.errors import Conflict, InvalidInput, TooOften
from pursefold.users.factors import factors_of
from pursefold.users.passwords import RESET_PATH, NewPassword, reset_link_holder, use_reset_link
from pursefold.users.service import SHORTEST_PASSWORD
from pursefold_web.pages.users.devices import sender_of
from pursefold_web.pages.users.sign_in import proof_in, sign_in_as, with_wait
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import page_router, site_of
from pursefold_web.ui.pages import render

router = page_router(RESET_PATH)


@router.get("")
def reset_page(request: Request, code: str = "") -> Response:
    return _reset_form(request, Form({"code": code}))


@router.post("")
def reset(request: Request, form: Posted) -> Response:
    site = site_of(request)
    try:
        password = form.parse(NewPassword, "password") if site.settings.password_sign_in else None
        with once(site):
            caller = use_reset_link(site, form["code"], password, proof_in(form), sender_of(request))
    except (Conflict, InvalidInput, TooOften) as error:
        return with_wait(_reset_form(request, form.refused(error)), error)
    return sign_in_as(request, caller, "/account?done=reset" if password else "/account?done=let-in")


def _reset_form(request: Request, form: Form) -> Response:
    site = site_of(request)
    holder = reset_link_holder(site, form["code"])
    return render(
        request,
        "users/reset.html",
        form.status,
        form=form,
        settings=site.settings,
        email=holder.email,
        factors=factors_of(holder),
        shortest_password=SHORTEST_PASSWORD,
    )
