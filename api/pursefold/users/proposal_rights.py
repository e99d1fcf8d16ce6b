"""A proposal lasts only as long as its grant may propose in its budget."""

from datetime import timedelta

from sqlalchemy import Connection, exists, or_, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.domain.access import Access, Role
from pursefold.store.sql import Condition
from pursefold.store.tables.grants import Grant, GrantedBudget
from pursefold.store.tables.pending import Proposal
from pursefold.store.tables.people import Membership

LIFETIME = timedelta(days=14)


def is_undecided() -> Condition:
    return col(Proposal.decision).is_(None) & (col(Proposal.created_at) > clock.now() - LIFETIME)


def may_still_be_proposed() -> Condition:
    is_granted = exists().where(
        col(GrantedBudget.grant_id) == Proposal.grant_id, col(GrantedBudget.budget_id) == Proposal.budget_id
    )
    return exists().where(
        col(Grant.id) == Proposal.grant_id,
        col(Grant.access).in_([access for access in Access if access.covers(Access.PROPOSE)]),
        or_(col(Grant.expires_at).is_(None), col(Grant.expires_at) > clock.now()),
        col(Grant.all_budgets) | is_granted.correlate(Proposal),
        col(Membership.user_id) == Grant.user_id,
        col(Membership.budget_id) == Proposal.budget_id,
        col(Membership.role) != Role.VIEWER,
    )


def end_proposals_without_rights(connection: Connection, user_id: str) -> None:
    """Call it after taking a right from a user or a grant, and before giving one, so that no proposal waits again."""
    ended = update(Proposal).where(col(Proposal.user_id) == user_id, is_undecided(), ~may_still_be_proposed())
    connection.execute(ended.values(decision="ended", decided_at=clock.now()))
