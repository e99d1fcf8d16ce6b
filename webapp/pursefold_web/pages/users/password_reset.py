"""Getting back in by a reset link."""

from fastapi import Request, Response

from pursefold.domain.errors import InvalidInput
from pursefold.users.passwords import RESET_PATH, NewPassword, email_for_reset_link, use_reset_link
from pursefold.users.service import SHORTEST_PASSWORD
from pursefold_web.pages.users.sign_in import sign_in_as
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
    except InvalidInput as error:
        return _reset_form(request, form.refused(error))
    with once(site):
        caller = use_reset_link(site, form["code"], password)
    return sign_in_as(request, caller, "/account?done=password" if password else "/account?done=let-in")


def _reset_form(request: Request, form: Form) -> Response:
    site = site_of(request)
    return render(
        request,
        "users/reset.html",
        form.status,
        form=form,
        settings=site.settings,
        email=email_for_reset_link(site, form["code"]),
        shortest_password=SHORTEST_PASSWORD,
    )
