"""A person's notifications, from all their budgets."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.domain.ids import looks_like_id, new_id
from pursefold.domain.messages import Message, plural
from pursefold.notifications.choices import Topic, choices_of
from pursefold.notifications.findings import Finding
from pursefold.store.sql import Condition, insert_row
from pursefold.store.tables.base import table_of
from pursefold.store.tables.notifications import Delivery, Notification, PushSubscription
from pursefold.store.tables.people import BrowserSession, Budget

_MOST_SHOWN = 100

_notification = table_of(Notification)
_UNREAD = select(func.count()).where(_notification.c.user_id == bindparam("user_id"), _notification.c.read_at.is_(None))


class Item(NamedTuple):
    topic: Topic
    text: Message
    path: str


class NotificationView(NamedTuple):
    id: str
    budget: str
    items: list[Item]
    created_at: dt.datetime
    is_new: bool
    with_amounts: bool


def add_notification(connection: Connection, budget_id: str, user_id: str, findings: Sequence[Finding]) -> None:
    """It goes into the outbox for each browser in which the person has turned push on."""
    items = [
        {"topic": one.topic, "path": one.path, "text": one.text.to_json(), "with_amounts": one.with_amounts.to_json()}
        for one in sorted(findings, key=lambda one: list(Topic).index(one.topic))
    ]
    id_, now = new_id(Notification.id_prefix), clock.now()
    insert_row(connection, Notification(budget_id=budget_id, id=id_, user_id=user_id, items=items, created_at=now))
    subscriptions = (
        select(col(PushSubscription.id))
        .join(BrowserSession, col(BrowserSession.id) == PushSubscription.session_id)
        .where(col(BrowserSession.user_id) == user_id, col(BrowserSession.expires_at) > now)
    )
    for receiver in connection.scalars(subscriptions).all():
        delivery = Delivery(
            budget_id=budget_id,
            receiver_id=receiver,
            id=id_,
            subscription_id=receiver,
            notification_id=id_,
            created_at=now,
            due_at=now,
        )
        insert_row(connection, delivery)


def count_unread(connection: Connection, caller: Caller) -> int:
    return connection.scalar(_UNREAD, {"user_id": caller.user_id}) or 0


def unread_of(caller: Caller) -> int:
    with caller.site.database.read() as connection:
        return count_unread(connection, caller)


def read_notifications(caller: Caller, only_id: str | None = None) -> list[NotificationView]:
    """The latest first. Whatever is new in them counts as read from here on."""
    caller.require_person()
    if only_id is not None and not looks_like_id(only_id):
        return []
    chosen = [_notification.c.id == only_id] if only_id else []
    with caller.site.database.read() as connection:
        views = notification_views(connection, caller.user_id, *chosen)
    if any(view.is_new for view in views):
        seen = (_notification.c.read_at.is_(None), _notification.c.created_at <= views[0].created_at, *chosen)
        mark = update(_notification).where(_notification.c.user_id == caller.user_id, *seen)
        caller.site.database.write_unless_busy(mark.values(read_at=clock.now()))
    return views


def notification_views(connection: Connection, user_id: str, *where: Condition) -> list[NotificationView]:
    with_amounts = choices_of(connection, user_id).with_amounts
    wording = "with_amounts" if with_amounts else "text"
    statement = (
        select(_notification, col(Budget.name))
        .join(Budget, col(Budget.id) == _notification.c.budget_id)
        .where(_notification.c.user_id == user_id, col(Budget.visible), *where)
        .order_by(_notification.c.created_at.desc(), _notification.c.id)
        .limit(_MOST_SHOWN)
    )
    return [
        NotificationView(
            id=row["id"],
            budget=row["name"],
            items=_items(row["budget_id"], row["items"], wording),
            created_at=row["created_at"],
            is_new=row["read_at"] is None,
            with_amounts=with_amounts,
        )
        for row in connection.execute(statement).mappings()
    ]


def _items(budget_id: str, stored: list[dict[str, Any]], wording: str) -> list[Item]:
    """Several proposals are told as one item, which leads to the page where they are approved together."""
    home = f"/budgets/{budget_id}"
    items = [Item(Topic(one["topic"]), Message.from_json(one[wording]), home + one["path"]) for one in stored]
    others = [one for one in items if one.topic is not Topic.PROPOSAL]
    if (count := len(items) - len(others)) < 2:
        return items
    text = plural("{count:,} proposal is waiting for approval.", "{count:,} proposals are waiting for approval.", count)
    return [Item(Topic.PROPOSAL, text, f"{home}/proposals"), *others]
