"""An owner's forms for credentials. What was typed into them is never sent back."""

from fastapi import Request, Response

from pursefold.bank_sync import links
from pursefold.bank_sync.consent import return_url
from pursefold.bank_sync.queries import require_owner
from pursefold.bank_sync.views import owned_link_view
from pursefold.core.context import reading
from pursefold.domain.messages import message
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Form, Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.visits import say

router = page_router("/budgets/{budget}/banks")


@router.get("/new")
def new_link_page(request: Request, caller: SignedIn, budget: str, provider: str = "") -> Response:
    with reading(caller, budget) as context:
        require_owner(context)
        if not provider:
            return render_in_budget(request, context, "bank_sync/providers.html", providers=links.providers())
        values = {"about": links.about_provider(provider), "return_url": return_url(caller.site, provider)}
        return render_in_budget(request, context, "bank_sync/credentials.html", link=None, form=Form(), **values)


@router.post("/new")
def create_link(caller: SignedIn, form: Posted, budget: str) -> Response:
    with once(caller.site):
        link = links.create_link(caller, budget, form["provider"], _entered(form))
    return redirect(f"/budgets/{budget}/banks/{link}")


@router.get("/{link}/credentials")
def credentials_page(request: Request, caller: SignedIn, budget: str, link: str) -> Response:
    with reading(caller, budget) as context:
        view = owned_link_view(context, link)
        values = {"about": links.about_provider(view.provider), "return_url": return_url(caller.site, view.provider)}
        return render_in_budget(request, context, "bank_sync/credentials.html", link=view, form=Form(), **values)


@router.post("/{link}/credentials")
def replace_credentials(caller: SignedIn, form: Posted, budget: str, link: str) -> Response:
    with once(caller.site):
        links.replace_credentials(caller, budget, link, _entered(form))
    say(message("Replaced the credentials."))
    return redirect(f"/budgets/{budget}/banks/{link}")


@router.post("/{link}/copy")
def copy_link(caller: SignedIn, budget: str, link: str) -> Response:
    with once(caller.site):
        copy = links.copy_link(caller, budget, link)
    return redirect(f"/budgets/{budget}/banks/{copy}/consent")


@router.post("/{link}/remove")
def remove_link(caller: SignedIn, budget: str, link: str) -> Response:
    with once(caller.site):
        links.remove_link(caller, budget, link)
    say(message("Removed the link and erased its credentials."))
    return redirect(f"/budgets/{budget}/banks")


def _entered(form: Form) -> dict[str, str]:
    return {entry.name: form[entry.name] for about in links.providers() for entry in about.entries}
