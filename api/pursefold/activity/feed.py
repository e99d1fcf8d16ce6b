"""The activity as people see it: the changes, and among them what was done about members. No token sees members."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlmodel import col

from pursefold.activity.actors import Actor, actors_by_user, find_actors
from pursefold.activity.service import ChangeQuery, ChangeView, change_views, find_changes, in_dates_and_page
from pursefold.core.context import Context
from pursefold.domain.access import Role
from pursefold.domain.messages import Message, message
from pursefold.store.sql import Condition
from pursefold.store.tables.log import MemberEvent
from pursefold.users.member_events import MemberAction

_ROLES = {Role.OWNER: message("an owner"), Role.EDITOR: message("an editor"), Role.VIEWER: message("a viewer")}


class MemberEventView(NamedTuple):
    made_at: datetime
    made_by: Actor
    summary: Message


class Feed(NamedTuple):
    items: list[ChangeView | MemberEventView]
    next_cursor: str | None


def activity_feed(context: Context, request: ChangeQuery) -> Feed:
    """Newest first."""
    context.caller.require_person()
    changes, events = find_changes(context, request), _find_events(context, request)
    versions = sorted([*(one.version for one in changes), *(one.version for one in events)], reverse=True)
    views: dict[int, ChangeView | MemberEventView] = {
        **dict(zip((one.version for one in changes), change_views(context, changes), strict=True)),
        **dict(zip((one.version for one in events), _event_views(context, events), strict=True)),
    }
    shown = versions[: request.limit]
    return Feed([views[version] for version in shown], str(shown[-1]) if len(versions) > len(shown) else None)


def _find_events(context: Context, request: ChangeQuery) -> list[MemberEvent]:
    if request.transaction_id:
        return []
    conditions = [*in_dates_and_page(context, request, MemberEvent), *_by_actor(context, request.actor)]
    return context.all(MemberEvent, *conditions, order_by=[col(MemberEvent.version).desc()], limit=request.limit + 1)


def _by_actor(context: Context, reference: str | None) -> Iterator[Condition]:
    if reference:
        actors = find_actors(context, reference)
        by_member = col(MemberEvent.user_id).in_([one.id for one in actors])
        yield by_member | col(MemberEvent.user_id).is_(None) if any(one.is_former for one in actors) else by_member


def _event_views(context: Context, events: list[MemberEvent]) -> list[MemberEventView]:
    people = actors_by_user(context, {id_ for one in events for id_ in (one.user_id, one.member_id)}) if events else {}
    zone = ZoneInfo(context.budget.time_zone)
    return [
        MemberEventView(one.made_at.astimezone(zone), people[one.user_id], _summary(one, people[one.member_id]))
        for one in events
    ]


def _summary(event: MemberEvent, person: Actor) -> Message:
    member = message("a former member") if person.is_former else person.display_name
    role = event.role and _ROLES[Role(event.role)]
    match MemberAction(event.action):
        case MemberAction.INVITED:
            return message("Made an invitation to join as {role}", role=role)
        case MemberAction.WITHDREW_INVITATION:
            return message("Withdrew an invitation to join as {role}", role=role)
        case MemberAction.JOINED:
            return message("Joined as {role}, invited by {member}", role=role, member=member)
        case MemberAction.CHANGED_ROLE if event.user_id and event.user_id == event.member_id:
            return message("Became {role}", role=role)
        case MemberAction.CHANGED_ROLE:
            return message("Made {member} {role}", member=member, role=role)
        case MemberAction.REMOVED:
            return message("Removed {member} from the budget", member=member)
        case MemberAction.LEFT:
            return message("Left the budget")
