"""What agents have proposed, with its effect as of now, to approve or reject."""

from collections.abc import Mapping

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import parse_request
from pursefold.domain.access import Access
from pursefold.domain.errors import Refusal
from pursefold.domain.messages import Message, counted, message
from pursefold.execution.approval import decide_proposals, effect_of_proposal
from pursefold.execution.dry_runs import Effect
from pursefold.execution.proposals import OneProposal, ProposalQuery, Status, get_proposal, list_proposals
from pursefold_web.ui.form_keys import once
from pursefold_web.ui.forms import Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.page_route import PREVIEW
from pursefold_web.ui.pages import redirect, render_in_budget
from pursefold_web.ui.visits import say

router = page_router("/budgets/{budget}/proposals")

# Showing an effect means running the write, which holds the budget's lock for a moment.
_SHOWN_AT_ONCE = 20


@router.get("", tags=[PREVIEW])
def proposals_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return _page(request, caller, budget, None, {})


@router.get("/{proposal}", tags=[PREVIEW])
def proposal_page(request: Request, caller: SignedIn, budget: str, proposal: str) -> Response:
    return _page(request, caller, budget, proposal, {})


@router.post("")
def decide(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    """The button's name is the decision, and its value one proposal's id, or "all" for those on the page."""
    approve = "approve" in form
    chosen = form["approve" if approve else "reject"]
    seen = {id_: form[id_] for id_ in (form.all("shown") if chosen == "all" else [chosen])}
    # A proposal's own page leads back to itself. On the list, another's Approve could lie under the finger.
    only = chosen if form["only"] == chosen != "" else None
    with once(caller.site):
        errors = decide_proposals(caller, budget, seen, approve=approve)
    if errors:
        return _page(request, caller, budget, only, errors)
    say(
        message(
            "Approved {proposals}." if approve else "Rejected {proposals}.", proposals=counted(len(seen), "proposal")
        )
    )
    return redirect(f"/budgets/{budget}/proposals" + (f"/{only}" if only else ""))


def _page(request: Request, caller: Caller, budget: str, only: str | None, errors: Mapping[str, Refusal]) -> Response:
    with reading(caller, budget) as context:
        if only is None:
            proposals = list_proposals.within(context, ProposalQuery(include_closed=True)).items
        else:
            proposals = [get_proposal.within(context, parse_request(OneProposal, {"proposal_id": only}))]
        waiting = [one for one in proposals if one.status is Status.WAITING]
        effects: dict[str, Effect] = {}
        obstacles: dict[str, Message] = {}
        for proposal in waiting[:_SHOWN_AT_ONCE] if context.access is Access.WRITE else []:
            try:
                effects[proposal.id] = effect_of_proposal(caller, budget, proposal.id)
            except Refusal as error:
                obstacles[proposal.id] = error.message
        values = {
            "waiting": waiting[:_SHOWN_AT_ONCE],
            "more_waiting": len(waiting[_SHOWN_AT_ONCE:]),
            "closed": [one for one in reversed(proposals) if one.status is not Status.WAITING],
            "effects": effects,
            "obstacles": obstacles,
            "errors": errors,
            "only": only,
        }
        return render_in_budget(request, context, "activity/proposals.html", 409 if errors else 200, **values)
