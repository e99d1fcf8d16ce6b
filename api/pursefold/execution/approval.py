"""Deciding on proposals. These are no operations, so no token can reach them."""

from collections.abc import Mapping

from sqlalchemy import Connection
from sqlmodel import col

from pursefold.core.caller import Caller, Reach, require_access
from pursefold.core.change import Change, open_change
from pursefold.core.context import reading
from pursefold.core.models import parse_request
from pursefold.core.operation import OPERATIONS
from pursefold.domain.access import Access
from pursefold.domain.errors import Conflict, InvalidInput, NotFound, Refusal
from pursefold.execution.dry_runs import Effect, fingerprint_of, rolled_back, with_effect
from pursefold.execution.proposals import Status, proposal_view, record_decision, require_undecided
from pursefold.execution.runner import perform
from pursefold.store.sql import fetch_all
from pursefold.store.tables.grants import Grant
from pursefold.store.tables.pending import Proposal


class ChangedMeanwhile(Conflict):
    """The approver must look again."""


def effect_of_proposal(caller: Caller, budget: str, proposal_id: str) -> Effect:
    """What approving it now would do. Raises what approving it would raise."""
    with caller.site.database.write() as connection, rolled_back(connection):
        change, proposal = _as_proposer(connection, caller, budget, proposal_id)
        return with_effect(change, lambda: _perform(change, proposal))[1]


def approve_proposal(caller: Caller, budget: str, proposal_id: str, fingerprint: str) -> str:
    """Run it, once, if it still does what the effect with this fingerprint showed. Returns the change's id."""
    with caller.site.database.write() as connection:
        change, proposal = _as_proposer(connection, caller, budget, proposal_id)
        _perform(change, proposal)
        if fingerprint_of(change) != fingerprint:
            raise ChangedMeanwhile("What this would change is no longer as you saw it. Look again.")
        if not change.is_recorded:
            raise Conflict("This would no longer change anything. Reject it instead.")
        change.approved_by = caller.user_id
        change.finish(proposal.operation)
        record_decision(change, proposal.id, Status.APPROVED, change.id)
        return change.id


def reject_proposal(caller: Caller, budget: str, proposal_id: str) -> None:
    with caller.site.database.write() as connection:
        change, proposal = _as_proposer(connection, caller, budget, proposal_id)
        record_decision(change, proposal.id, Status.REJECTED)


def decide_proposals(caller: Caller, budget: str, seen: Mapping[str, str], *, approve: bool) -> dict[str, Refusal]:
    """Each is a change of its own. `seen` has their fingerprints by id. Returns why any was left undecided."""
    with reading(caller, budget) as context:
        require_access(context.access, Access.WRITE)
    errors: dict[str, Refusal] = {}
    for proposal_id, fingerprint in seen.items():
        try:
            if approve:
                approve_proposal(caller, budget, proposal_id, fingerprint)
            else:
                reject_proposal(caller, budget, proposal_id)
        except (Conflict, InvalidInput, NotFound) as error:
            errors[proposal_id] = error
    return errors


def _as_proposer(connection: Connection, approver: Caller, budget: str, proposal_id: str) -> tuple[Change, Proposal]:
    """The approver's right is checked, but the change is the agent's: it shows under its name, and it may undo it."""
    approver.require_person()
    locked = open_change(connection, approver, budget, Access.WRITE)
    view = proposal_view(locked, proposal_id)
    require_undecided(view)
    proposal = locked.get(Proposal, proposal_id)
    (grant,) = fetch_all(connection, Grant, col(Grant.id) == proposal.grant_id)
    proposer = Caller(approver.site, grant.user_id, view.acts_for, Access.WRITE, grant.id, grant.name)
    return Change(connection, proposer, Reach(locked.budget, locked.role)), proposal


def _perform(change: Change, proposal: Proposal) -> None:
    operation = OPERATIONS[proposal.operation]
    change.names.pinned = proposal.resolved_ids
    perform(change, operation, parse_request(operation.request_type, proposal.request), proposal.today)
