"""What agents have proposed, with its effect as of now, to approve or reject."""

from collections.abc import Mapping
from functools import partial

from fastapi import Request, Response

from pursefold.core.caller import Caller
from pursefold.core.context import reading
from pursefold.core.models import parse_request
from pursefold.core.threads import in_worker
from pursefold.domain.access import Access
from pursefold.domain.errors import Refusal
from pursefold.execution.approval import decide_proposals, effect_of_proposal
from pursefold.execution.dry_runs import Effect
from pursefold.execution.proposals import OneProposal, ProposalQuery, Status, get_proposal, list_proposals
from pursefold_web.ui.forms import Posted
from pursefold_web.ui.guards import SignedIn, page_router
from pursefold_web.ui.pages import redirect, render_in_budget

router = page_router("/budgets/{budget}/proposals")

# Showing an effect means running the write, which holds the budget's lock for a moment.
_SHOWN_AT_ONCE = 20


@router.get("")
async def proposals_page(request: Request, caller: SignedIn, budget: str) -> Response:
    return await in_worker(partial(_page, request, caller, budget, None, {}), writes=True)


@router.get("/{proposal}")
async def proposal_page(request: Request, caller: SignedIn, budget: str, proposal: str) -> Response:
    return await in_worker(partial(_page, request, caller, budget, proposal, {}), writes=True)


@router.post("")
async def decide(request: Request, caller: SignedIn, form: Posted, budget: str) -> Response:
    """The button's name is the decision, and its value one proposal's id, or "all" for those on the page."""
    approve = "approve" in form
    chosen = form["approve" if approve else "reject"]
    seen = {id_: form[id_] for id_ in (form.all("shown") if chosen == "all" else [chosen])}
    refusals = await in_worker(partial(decide_proposals, caller, budget, seen, approve=approve), writes=True)
    if refusals:
        return await in_worker(partial(_page, request, caller, budget, None, refusals), writes=True)
    return redirect(f"/budgets/{budget}/proposals")


def _page(request: Request, caller: Caller, budget: str, only: str | None, refusals: Mapping[str, Refusal]) -> Response:
    with reading(caller, budget) as context:
        if only is None:
            proposals = list_proposals.within(context, ProposalQuery(include_closed=True)).items
        else:
            proposals = [get_proposal.within(context, parse_request(OneProposal, {"proposal_id": only}))]
        waiting = [one for one in proposals if one.status is Status.WAITING]
        effects: dict[str, Effect] = {}
        obstacles: dict[str, str] = {}
        for proposal in waiting[:_SHOWN_AT_ONCE] if context.access is Access.WRITE else []:
            try:
                effects[proposal.id] = effect_of_proposal(caller, budget, proposal.id)
            except Refusal as refusal:
                obstacles[proposal.id] = str(refusal)
        values = {
            "waiting": waiting[:_SHOWN_AT_ONCE],
            "more_waiting": len(waiting[_SHOWN_AT_ONCE:]),
            "closed": [one for one in reversed(proposals) if one.status is not Status.WAITING],
            "effects": effects,
            "obstacles": obstacles,
            "refusals": refusals,
            "only": only,
        }
        return render_in_budget(request, context, "activity/proposals.html", 409 if refusals else 200, **values)
