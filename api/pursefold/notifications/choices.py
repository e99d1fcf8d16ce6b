"""What each person wants to be told."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete
from sqlmodel import col

from pursefold.core.caller import Caller, budgets_reached
from pursefold.store.sql import fetch_by, insert_or_update, insert_row
from pursefold.store.tables.base import table_of
from pursefold.store.tables.notifications import LargeChargeLimit, NotificationChoice


class Topic(StrEnum):
    PROPOSAL = "proposal"
    BANK = "bank"
    FORECAST = "forecast"
    CHARGE = "charge"
    OVERSPENT = "overspent"
    BILL = "bill"
    WEEKLY = "weekly"


class Choices(NamedTuple):
    topics: frozenset[Topic] = frozenset(Topic) - {Topic.WEEKLY}
    with_amounts: bool = False


def choices_of(connection: Connection, user_id: str) -> Choices:
    default = Choices()
    for stored in fetch_by(connection, NotificationChoice, user_id=user_id):
        topics = frozenset(topic for topic in Topic if stored.topics.get(topic, topic in default.topics))
        return Choices(topics, stored.with_amounts)
    return default


def get_choices(caller: Caller) -> tuple[Choices, dict[str, Decimal]]:
    """With the amount from which a charge is large, by the id of each budget for which one was chosen."""
    caller.require_person()
    with caller.site.database.read() as connection:
        limits = fetch_by(connection, LargeChargeLimit, user_id=caller.user_id)
        return choices_of(connection, caller.user_id), {one.budget_id: Decimal(one.figure) for one in limits}


def save_choices(
    caller: Caller, topics: Collection[str], with_amounts: bool, large_charges: Mapping[str, Decimal]
) -> None:
    """A budget that has no amount in `large_charges`, or zero, is judged by its usual charges."""
    caller.require_person()
    fields = {"topics": {topic.value: topic in topics for topic in Topic}, "with_amounts": with_amounts}
    with caller.site.database.write() as connection:
        choice = insert_or_update(connection, table_of(NotificationChoice)).values(user_id=caller.user_id, **fields)
        connection.execute(choice.on_conflict_do_update(index_elements=["user_id"], set_=fields))
        connection.execute(delete(LargeChargeLimit).where(col(LargeChargeLimit.user_id) == caller.user_id))
        for budget, _ in budgets_reached(connection, caller):
            if limit := abs(large_charges.get(budget.id, 0)):
                insert_row(connection, LargeChargeLimit(budget_id=budget.id, user_id=caller.user_id, figure=str(limit)))
