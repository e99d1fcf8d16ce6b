"""A budget's settings, its members and invitations, and deleting it."""

from urllib.parse import quote

from fastapi import Request, Response

from pursefold.budgets.service import BudgetEdit, delete_budget, get_budget, require_owner, update_budget
from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import NoInput
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import message
from pursefold.domain.text import name_key
from pursefold.execution.preconditions import Precondition, etag
from pursefold.users import invitations, members
from pursefold_web.pages.budgets.overview import currency_choices, time_zone_choices
from pursefold_web.pages.users.links import link_to
from pursefold_web.ui.editors import CHANGED_MEANWHILE
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import FieldError, Form, Posted, blaming
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_for_user, render_in_budget
from pursefold_web.ui.writes import save

router = page_router("/budgets/{budget}")

_EDITABLE = ("name", "currency", "time_zone", "mode")


@router.get("/settings")
def settings_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _settings_form(request, caller, budget)


@router.post("/settings")
def save_settings(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    """Only the fields that were edited are saved, so that another member's edit of the others stays."""
    edited = [
        name
        for name in _EDITABLE
        if name in form and (f"shown_{name}" not in form or form[name] != form[f"shown_{name}"])
    ]
    shown = {name: form[f"shown_{name}"] for name in edited if f"shown_{name}" in form}
    unchanged = Precondition(
        form["seen"] or etag(shown),
        lambda context: {name: getattr(context.budget, name) for name in shown},
        lambda _: CHANGED_MEANWHILE,
    )
    try:
        with blaming("currency", InvalidInput):
            save(update_budget, caller, form.parse(BudgetEdit, *edited), budget, unchanged)
    except InvalidInput as error:
        return _settings_form(request, caller, budget, form.refused(error))
    return redirect(_page_of(budget, "settings"))


@router.get("/members")
def members_page(request: Request, caller: SignedIn, budget: str) -> Response:
    with reading(caller, budget) as context:
        people = members.list_members(context)
        return render_in_budget(
            request,
            context,
            "users/members.html",
            form=Form({"role": "editor"}),
            members=people,
            may_step_down=members.has_other_owner(people, caller.user_id),
            invitations=invitations.list_invitations(context),
        )


@router.post("/members/{member}/role")
def change_role(caller: SignedIn, form: Posted, budget: str, member: str) -> Response:
    choice = form.parse(members.RoleChoice, "role")
    with once(caller.site):
        members.change_role(caller, budget, member, choice)
    return redirect(_page_of(budget, "members"))


@router.post("/members/{member}/hand-over")
def hand_over(caller: SignedIn, budget: str, member: str) -> Response:
    with once(caller.site):
        members.hand_over(caller, budget, member)
    return redirect(_page_of(budget, "members"))


@router.post("/members/{member}/remove")
def remove_member(caller: SignedIn, budget: str, member: str) -> Response:
    with once(caller.site):
        members.remove_member(caller, budget, member)
    return redirect(_page_of(budget, "members"))


@router.post("/leave")
def leave(caller: SignedIn, budget: str) -> Response:
    with once(caller.site):
        members.leave_budget(caller, budget)
    return redirect("/budgets")


@router.post("/invitations")
def invite(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    wanted = form.parse(invitations.NewInvitation, "role")
    with once(caller.site):
        link = link_to(request, invitations.invite(caller, budget, wanted))
    # Outside the budget's frame, which would refresh itself and lose the link.
    values = {"role": wanted.role, "lifetime": invitations.INVITATION_LIFETIME, "back": _page_of(budget, "members")}
    return render_for_user(request, caller, "users/new_invitation.html", link=link, **values)


@router.post("/invitations/{invitation}/withdraw")
def withdraw_invitation(caller: SignedIn, budget: str, invitation: str) -> Response:
    with once(caller.site):
        invitations.withdraw_invitation(caller, budget, invitation)
    return redirect(_page_of(budget, "members"))


@router.get("/delete")
def delete_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _delete_form(request, caller, budget, Form())


@router.post("/delete")
def delete(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    doomed = get_budget(caller, NoInput(), budget)
    if name_key(form["confirm"]) != name_key(doomed.name):
        form.refused(FieldError("confirm", "This is not the budget's name. Nothing was deleted."))
        return _delete_form(request, caller, budget, form)
    with once(caller.site):
        delete_budget(caller, doomed.id)
    return redirect("/budgets")


def _page_of(budget: str, page: str) -> str:
    return f"/budgets/{quote(budget)}/{page}"


def _settings_form(request: Request, caller: Caller, budget: str, form: Form | None = None) -> Response:
    with reading(caller, budget) as context:
        form = form or Form(
            {prefix + name: getattr(context.budget, name) for name in _EDITABLE for prefix in ("", "shown_")}
        )
        choices = {"currencies": currency_choices(context.currency.code), "time_zones": time_zone_choices()}
        return render_in_budget(request, context, "budgets/settings.html", form.status, form=form, **choices)


def _delete_form(request: Request, caller: Caller, budget: str, form: Form) -> Response:
    with reading(caller, budget) as context:
        require_owner(context, message("delete a budget"))
        others = [member for member in members.list_members(context) if member.id != caller.user_id]
        return render_in_budget(request, context, "budgets/delete.html", form.status, form=form, others=others)
