"""All that reaches a user's budgets by a secret of its own, and so would outlive their password.

A push subscription is not among them, since it ends with its session.
"""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller, budgets_reached
from pursefold.domain.messages import Message, message
from pursefold.store.sql import fetch_all
from pursefold.store.tables.grants import Grant
from pursefold.store.tables.notifications import Webhook
from pursefold.store.tables.people import CalendarFeed
from pursefold.store.tables.signing_in import Invitation
from pursefold.users.calendar_feeds import end_all_feeds
from pursefold.users.member_events import MemberAction, record_member_event
from pursefold.users.tokens import list_grants


class Connected(NamedTuple):
    id: str
    name: str
    kind: Message


def list_connected(caller: Caller) -> list[Connected]:
    found = [
        Connected(grant.id, grant.name, message("Connected app") if grant.client_id else message("Token"))
        for grant in list_grants(caller)
    ]
    with caller.site.database.read() as connection:
        budgets = {reach.budget.id: reach.budget.name for reach in budgets_reached(connection, caller)}
        for webhook in fetch_all(connection, Webhook, col(Webhook.user_id) == caller.user_id):
            found.append(Connected(webhook.id, webhook.host, message("Webhook")))
        for invitation in _open_invitations(connection, caller.user_id):
            name = budgets.get(invitation.budget_id or "", "Pursefold")
            found.append(Connected(invitation.id, name, message("Unused invitation")))
        for feed in fetch_all(connection, CalendarFeed, col(CalendarFeed.user_id) == caller.user_id):
            found.append(Connected(feed.id, budgets.get(feed.budget_id, "Pursefold"), message("Calendar feed")))
    return found


def end_connected(connection: Connection, user_id: str, kept: Collection[str]) -> None:
    """All but those with these ids, so one that was made after the user saw the list ends too."""
    for one in _open_invitations(connection, user_id):
        if one.budget_id and one.id not in kept:
            record_member_event(connection, one.budget_id, user_id, MemberAction.WITHDREW_INVITATION, one.role)
    for table, owner, key in (
        (Grant, Grant.user_id, Grant.id),
        (Webhook, Webhook.user_id, Webhook.id),
        (Invitation, Invitation.made_by, Invitation.id),
    ):
        connection.execute(delete(table).where(col(owner) == user_id, col(key).not_in(kept)))
    end_all_feeds(connection, user_id, kept)


def _open_invitations(connection: Connection, user_id: str) -> list[Invitation]:
    is_open = (col(Invitation.made_by) == user_id, col(Invitation.expires_at) > clock.now())
    return fetch_all(connection, Invitation, *is_open, order_by=[col(Invitation.created_at)])
