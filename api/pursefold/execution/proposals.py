"""Proposals: writes that wait for a person."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

from sqlalchemy import Connection, delete, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.change import Change, open_change
from pursefold.core.change_log import summary_of
from pursefold.core.context import Context
from pursefold.core.models import Page, RefersTo, Request, Result
from pursefold.core.operation import InBudget, outside_ledger, reads
from pursefold.core.outbox import announce
from pursefold.core.people import people_of
from pursefold.domain import limits
from pursefold.domain.access import Access
from pursefold.domain.errors import Conflict, Forbidden, InvalidInput, NotFound
from pursefold.domain.ids import new_id
from pursefold.domain.messages import Message, by_reader, message
from pursefold.store.sql import Condition, insert_row
from pursefold.store.tables.base import table_of
from pursefold.store.tables.pending import Proposal
from pursefold.store.tables.people import User
from pursefold.users.proposal_rights import LIFETIME, is_undecided, may_still_be_proposed

_KEPT_FOR = timedelta(days=90)

ProposalRef = Annotated[str, RefersTo(Proposal)]


class Status(StrEnum):
    WAITING = "waiting"
    BLOCKED = "blocked"  # It cannot run as the budget is.
    APPROVED = "approved"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    EXPIRED = "expired"
    ENDED = "ended"  # Its grant, or its grant's user, may no longer propose here.


UNDECIDED = (Status.WAITING, Status.BLOCKED)


class ProposalView(Result):
    id: str
    status: Status
    summary: Message
    """What it would do, as of when it was made or last opened. Until it is approved, nothing has changed."""
    waits_because: Message | None = None
    """The limit of guarded access that it met."""
    reason: str | None = None
    """In the proposer's own words."""
    obstacle: Message | None = None
    """Why it is blocked."""
    url: str
    """Where a member approves or rejects it."""
    proposed_by: str
    acts_for: str
    acts_for_name: str
    created_at: datetime
    expires_at: datetime
    decided_at: datetime | None
    change_id: str | None
    """Of the change that approving it made."""


class ProposalQuery(Request):
    include_closed: bool = False
    """Also the latest that are no longer waiting."""
    own: bool = False
    """Only those of this token."""


class OneProposal(Request):
    proposal_id: ProposalRef


@reads
def list_proposals(context: Context, request: ProposalQuery) -> Page[ProposalView]:
    """Proposals that wait for approval, oldest first."""
    whose = [_is_callers(context)] if request.own else []
    undecided = _views(context, _is_open(), *whose)
    if not request.include_closed:
        return Page(items=[view for view in undecided if view.status is Status.WAITING])
    return Page(items=undecided + _views(context, ~_is_open(), *whose, latest=limits.PROPOSALS_PER_GRANT))


@reads
def get_proposal(context: Context, request: OneProposal) -> ProposalView:
    """What became of a proposal."""
    return proposal_view(context, request.proposal_id)


@outside_ledger(Access.PROPOSE)
def withdraw_proposal(budget: InBudget, request: OneProposal) -> ProposalView:
    """Take back a proposal of your own."""
    with budget.caller.site.database.write() as connection:
        locked = open_change(connection, budget.caller, budget.budget_id, Access.PROPOSE)
        proposal = proposal_view(locked, request.proposal_id)
        if not _views(locked, col(Proposal.id) == proposal.id, _is_callers(locked)):
            raise Forbidden("Only the connection that made a proposal can withdraw it. Nothing was changed.")
        if proposal.status is not Status.WITHDRAWN:
            require_undecided(proposal)
            record_decision(locked, proposal.id, Status.WITHDRAWN)
        return proposal_view(locked, proposal.id)


def proposal_view(context: Context, proposal_id: str) -> ProposalView:
    for view in _views(context, col(Proposal.id) == proposal_id):
        return view
    named = message("There is no proposal {id:q}.", id=proposal_id)
    raise NotFound(by_reader(programs=named, people=message("There is no such proposal.")))


def keep_proposal(
    connection: Connection, dry_run: Change, operation: str, request: Request, waits_because: Message | None = None
) -> ProposalView:
    """Store a write that has just run and been rolled back."""
    now = clock.now()
    inserted = {edit.row["id"] for edit in dry_run.journal if edit.before is None}
    proposal = Proposal(
        budget_id=dry_run.budget.id,
        id=new_id(Proposal.id_prefix),
        grant_id=dry_run.caller.grant_id,
        user_id=dry_run.caller.user_id,
        proposed_by=dry_run.caller.grant_name,
        reason=dry_run.reason,
        operation=operation,
        request=request.model_dump(mode="json", exclude_unset=True),
        resolved_ids={name: ids for name, ids in dry_run.names.steady().items() if inserted.isdisjoint(ids)},
        today=dry_run.today,
        summary=str(dry_run.summary),
        message=dry_run.summary.to_json(),
        waits_because=waits_because.to_json() if waits_because else None,
        created_at=now,
    )
    connection.execute(delete(Proposal).where(dry_run.owns(Proposal), col(Proposal.created_at) < now - _KEPT_FOR))
    waiting = dry_run.all(Proposal, _is_callers(dry_run), is_undecided())
    # An agent that is unsure whether its call arrived sends it again. That must not ask for the money twice.
    if not getattr(request, "allow_duplicate", False):
        for earlier in waiting:
            if (earlier.operation, earlier.request, earlier.summary) == (operation, proposal.request, proposal.summary):
                return proposal_view(dry_run, earlier.id)
    if len(waiting) >= limits.PROPOSALS_PER_GRANT:
        raise Conflict(
            "{count} of your proposals are waiting, which is the most there can be. Ask a member to decide on "
            "them, and put many writes into one batch.",
            count=len(waiting),
        )
    insert_row(connection, proposal)
    announce(dry_run, "proposal.made", proposal_id=proposal.id)
    return proposal_view(dry_run, proposal.id)


def record_decision(context: Context, proposal_id: str, decision: Status, change_id: str | None = None) -> None:
    """The caller holds the budget's lock."""
    its_row = update(Proposal).where(context.owns(Proposal), col(Proposal.id) == proposal_id)
    context.connection.execute(its_row.values(decision=decision, decided_at=clock.now(), change_id=change_id))
    announce(context, "proposal.decided", proposal_id=proposal_id, status=decision, change_id=change_id)


def require_undecided(proposal: ProposalView) -> None:
    if proposal.status not in UNDECIDED:
        raise Conflict("This proposal is no longer waiting: it is {status}.", status=message(proposal.status))


def checked_reason(reason: object) -> str | None:
    """One line of plain text, with no character that hides or reorders the others."""
    if reason is None:
        return None
    if not isinstance(reason, str):
        raise InvalidInput("reason: must be text.")
    line = "".join(filter(str.isprintable, " ".join(reason.split()))).strip()
    if len(line) > limits.REASON_CHARACTERS:
        raise InvalidInput("reason: give one line of at most {most} characters.", most=limits.REASON_CHARACTERS)
    return line or None


def _is_open() -> Condition:
    return is_undecided() & may_still_be_proposed()


def _is_callers(context: Context) -> Condition:
    return col(Proposal.grant_id) == (context.caller.grant_id or "")


def _views(context: Context, *where: Condition, latest: int | None = None) -> list[ProposalView]:
    """Oldest first."""
    unread = ("request", "resolved_ids", "needs", "preview")
    columns = [column for column in table_of(Proposal).columns if column.name not in unread]
    statement = (
        select(*columns, col(User.email), may_still_be_proposed().label("has_rights"))
        .outerjoin(User, col(User.id) == Proposal.user_id)
        .where(context.owns(Proposal), *where)
        .order_by(col(Proposal.created_at).desc(), col(Proposal.id).desc())
        .limit(latest)
    )
    names = dict(people_of(context.connection, context.budget.id, ()).values())
    page = f"{context.caller.site.settings.public_url}/budgets/{context.budget.id}/proposals"
    return [
        ProposalView(
            id=row.id,
            status=_status(row),
            summary=summary_of(row),
            waits_because=Message.from_json(row.waits_because) if row.waits_because else None,
            reason=row.reason,
            obstacle=row.obstacle and Message.from_json(row.obstacle),
            url=f"{page}/{row.id}",
            proposed_by=row.proposed_by or "A former member's token",
            acts_for=row.email or "a former member",
            acts_for_name=names.get(row.email) or row.email or "a former member",
            created_at=row.created_at,
            expires_at=row.created_at + LIFETIME,
            decided_at=row.decided_at,
            change_id=row.change_id,
        )
        for row in reversed(context.connection.execute(statement).all())
    ]


def _status(row: Any) -> Status:
    if row.decision:
        return Status(row.decision)
    if not row.has_rights:
        return Status.ENDED
    if clock.now() >= row.created_at + LIFETIME:
        return Status.EXPIRED
    return Status.BLOCKED if row.obstacle else Status.WAITING
