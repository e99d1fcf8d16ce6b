"""Proposals: writes that wait for a person."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

from sqlalchemy import Connection, delete, exists, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.change import Change
from pursefold.core.change_log import summary_of
from pursefold.core.context import Context
from pursefold.core.models import Page, RefersTo, Request, Result
from pursefold.core.operation import reads
from pursefold.domain import limits
from pursefold.domain.access import Access, Role
from pursefold.domain.errors import Conflict, NotFound
from pursefold.domain.ids import new_id
from pursefold.domain.messages import Message, by_reader, joined, message
from pursefold.store.sql import Condition, insert_row
from pursefold.store.tables.base import table_of
from pursefold.store.tables.grants import Grant, GrantedBudget
from pursefold.store.tables.pending import Proposal
from pursefold.store.tables.people import Membership, User

LIFETIME = timedelta(days=14)
_KEPT_FOR = timedelta(days=90)

ProposalRef = Annotated[str, RefersTo(Proposal)]


class Status(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"
    REJECTED = "rejected"
    EXPIRED = "expired"
    ENDED = "ended"  # Its grant, or its grant's user, may no longer propose here.


class ProposalView(Result):
    id: str
    status: Status
    summary: Message
    """What it would do, as of when it was made. Until it is approved, nothing has changed."""
    waits_because: Message | None = None
    """The limit of guarded access that it met."""
    url: str
    """Where a member approves or rejects it."""
    proposed_by: str
    acts_for: str
    created_at: datetime
    expires_at: datetime
    decided_at: datetime | None
    change_id: str | None
    """Of the change that approving it made."""


class ProposalQuery(Request):
    include_closed: bool = False
    """Also the latest that are no longer waiting."""


class OneProposal(Request):
    proposal_id: ProposalRef


@reads
def list_proposals(context: Context, request: ProposalQuery) -> Page[ProposalView]:
    """Proposals that wait for approval, oldest first."""
    waiting = [view for view in _views(context, *_undecided()) if view.status is Status.WAITING]
    if not request.include_closed:
        return Page(items=waiting)
    closed = [view for view in _views(context) if view.status is not Status.WAITING]
    return Page(items=waiting + closed[-limits.PROPOSALS_PER_GRANT :])


@reads
def get_proposal(context: Context, request: OneProposal) -> ProposalView:
    """What became of a proposal."""
    return proposal_view(context, request.proposal_id)


def proposal_view(context: Context, proposal_id: str) -> ProposalView:
    for view in _views(context, col(Proposal.id) == proposal_id):
        return view
    missing = by_reader(
        programs=message("There is no proposal {id:q}.", id=proposal_id), people=message("There is no such proposal.")
    )
    raise NotFound(joined([missing, message("One is removed when its connection is revoked.")]))


def keep_proposal(
    connection: Connection, dry_run: Change, operation: str, request: Request, waits_because: Message | None = None
) -> ProposalView:
    """Store a write that has just run and been rolled back."""
    now = clock.now()
    inserted = {edit.row["id"] for edit in dry_run.journal if edit.before is None}
    proposal = Proposal(
        budget_id=dry_run.budget.id,
        id=new_id(Proposal.id_prefix),
        grant_id=str(dry_run.caller.grant_id),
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
    waiting = dry_run.all(Proposal, col(Proposal.grant_id) == proposal.grant_id, *_undecided())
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
    return proposal_view(dry_run, proposal.id)


def _undecided() -> Sequence[Condition]:
    return [col(Proposal.decision).is_(None), col(Proposal.created_at) > clock.now() - LIFETIME]


def _views(context: Context, *where: Condition) -> list[ProposalView]:
    is_member = (col(Membership.user_id) == Grant.user_id) & (col(Membership.budget_id) == Proposal.budget_id)
    is_granted = (col(GrantedBudget.grant_id) == Grant.id) & (col(GrantedBudget.budget_id) == Proposal.budget_id)
    columns = [column for column in table_of(Proposal).columns if column.name not in ("request", "resolved_ids")]
    statement = (
        select(*columns, col(Grant.name), col(Grant.access), col(User.email), col(Membership.role))
        .add_columns((col(Grant.all_budgets) | exists().where(is_granted)).label("reaches_budget"))
        .join(Grant, col(Grant.id) == Proposal.grant_id)
        .join(User, col(User.id) == Grant.user_id)
        .outerjoin(Membership, is_member)
        .where(context.owns(Proposal), *where)
        .order_by(col(Proposal.created_at), col(Proposal.id))
    )
    page = f"{context.caller.site.settings.public_url}/budgets/{context.budget.id}/proposals"
    return [
        ProposalView(
            id=row.id,
            status=_status(row),
            summary=summary_of(row),
            waits_because=Message.from_json(row.waits_because) if row.waits_because else None,
            url=f"{page}/{row.id}",
            proposed_by=row.name,
            acts_for=row.email,
            created_at=row.created_at,
            expires_at=row.created_at + LIFETIME,
            decided_at=row.decided_at,
            change_id=row.change_id,
        )
        for row in context.connection.execute(statement)
    ]


def _status(row: Any) -> Status:
    if row.decision:
        return Status(row.decision)
    if not (row.reaches_budget and row.role and Role(row.role).passes_on(Access(row.access)).covers(Access.PROPOSE)):
        return Status.ENDED
    return Status.WAITING if clock.now() < row.created_at + LIFETIME else Status.EXPIRED
