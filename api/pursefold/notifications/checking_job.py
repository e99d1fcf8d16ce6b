"""Working out what is worth telling, in a snapshot and off the budget's lock.

Each write raises its budget's version, which is all that this job needs of it. A budget is checked when its version has
risen, and each morning unless it is idle. What a check tells and that it was told are written in one transaction.
"""

import datetime as dt
import logging
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.context import Context, reading_as_system
from pursefold.core.site import Site
from pursefold.domain.access import Role
from pursefold.domain.errors import NotFound
from pursefold.notifications.charges import NewCharges, added_only_history
from pursefold.notifications.choices import Topic, choices_of
from pursefold.notifications.findings import FINDERS, MORNING, Finding, is_coming_bill, waking_day
from pursefold.notifications.inbox import add_notification
from pursefold.store.sql import fetch_by, insert_or_update
from pursefold.store.tables.automation import Schedule
from pursefold.store.tables.banks import BankLink
from pursefold.store.tables.base import table_of
from pursefold.store.tables.log import LoggedChange
from pursefold.store.tables.notifications import LargeChargeLimit, NotificationCheck
from pursefold.store.tables.people import Budget, Membership

# A busy budget is checked no more often, so that a run of changes costs little and is told as one.
PAUSE = dt.timedelta(seconds=20)
_LEASE = dt.timedelta(minutes=5)
_IDLE_AFTER = dt.timedelta(days=8)  # By then, the week of its last change has had its summary.
_BUDGETS_A_ROUND = 10  # A round is finished before the server stops.
_FOR_WRITERS = {Topic.PROPOSAL, Topic.BANK}  # A viewer can do nothing about these.
_MOVED_BY_HISTORY = {Topic.OVERSPENT, Topic.FORECAST}

_check = table_of(NotificationCheck)
_log = logging.getLogger(__name__)


class _Checked(NamedTuple):
    version: int
    known: list[str]
    due_at: dt.datetime | None
    news: dict[str, list[Finding]]  # by user


def check_budgets(site: Site) -> None:
    """With nothing to check, it only reads."""
    with site.database.read() as connection:
        due = _budgets_due(connection)
    for budget_id in due:
        try:
            with suppress(NotFound):  # The budget was deleted meanwhile.
                check_budget(site, budget_id)
        except Exception:  # It is tried again when its lease ends, and holds up no other.
            _log.exception("Budget %s was not checked for notifications", budget_id)


def check_budget(site: Site, budget_id: str) -> None:
    """Does nothing if it was checked a moment ago, or another process is at it."""
    lease = clock.now() + _LEASE
    with site.database.write() as connection:
        take = insert_or_update(connection, _check).values(budget_id=budget_id, known=[], not_before=lease)
        take = take.on_conflict_do_update(
            index_elements=["budget_id"], set_={"not_before": lease}, where=_check.c.not_before <= clock.now()
        )
        last = connection.execute(take.returning(_check.c.version, _check.c.known)).first()
    if last is None:
        return
    with reading_as_system(site, budget_id) as context:
        checked = _look(context, last.version, set(last.known))
    with site.database.write() as connection:
        finish = update(_check).where(_check.c.budget_id == budget_id, _check.c.not_before == lease)
        finish = finish.values(
            version=checked.version, known=checked.known, due_at=checked.due_at, not_before=clock.now() + PAUSE
        )
        if connection.execute(finish).rowcount:
            for member in fetch_by(connection, Membership, budget_id=budget_id):
                if findings := checked.news.get(member.user_id):
                    add_notification(connection, budget_id, member.user_id, findings)


def _budgets_due(connection: Connection) -> list[str]:
    now = clock.now()
    has_news = _check.c.version.is_distinct_from(col(Budget.version)) | (_check.c.due_at <= now)
    statement = (
        select(col(Budget.id))
        .outerjoin(_check, _check.c.budget_id == Budget.id)
        .where(col(Budget.visible), _check.c.budget_id.is_(None) | (has_news & (_check.c.not_before <= now)))
        .order_by(_check.c.not_before.nulls_first())
        .limit(_BUDGETS_A_ROUND)
    )
    return list(connection.scalars(statement))


def _look(context: Context, last_version: int | None, known: set[str]) -> _Checked:
    wanted = {
        member.user_id: choices_of(context.connection, member.user_id).topics
        - (_FOR_WRITERS if member.role == Role.VIEWER else set())
        for member in context.having(Membership)
    }
    topics = frozenset().union(*wanted.values())
    found = {f"{topic} {one.key}": one for topic, find in FINDERS.items() if topic in topics for one in find(context)}
    new = [one for key, one in found.items() if key not in known]
    if last_version is None:  # The budget has just been made or imported, so its state is news to nobody.
        new = [one for one in new if one.topic is Topic.PROPOSAL]
    elif any(one.topic in _MOVED_BY_HISTORY for one in new) and added_only_history(context, last_version):
        new = [one for one in new if one.topic not in _MOVED_BY_HISTORY]
    news = {user_id: [one for one in new if one.topic in own] for user_id, own in wanted.items()}
    if last_version is not None and Topic.CHARGE in topics:
        charges = NewCharges(context, last_version)
        limits = {one.user_id: Decimal(one.figure) for one in context.having(LargeChargeLimit)}
        for user_id in [user_id for user_id, own in wanted.items() if Topic.CHARGE in own]:
            news[user_id] += [*charges.large_for(user_id, limits.get(user_id)), *charges.price_rises]
    told = found.keys() | {key for key in known if is_coming_bill(key, context.today)}
    return _Checked(context.budget.version, sorted(told), _next_morning(context), news)


def _next_morning(context: Context) -> dt.datetime | None:
    """None for an idle budget, in which the passing of days brings nothing to tell."""
    latest = context.all(LoggedChange, order_by=[col(LoggedChange.version).desc()], limit=1)
    is_in_use = any(change.made_at > clock.now() - _IDLE_AFTER for change in latest)
    if is_in_use or context.first(Schedule, ~col(Schedule.ended)) or context.first(BankLink):
        tomorrow = waking_day(context) + dt.timedelta(days=1)
        return dt.datetime.combine(tomorrow, MORNING, ZoneInfo(context.budget.time_zone)).astimezone(dt.UTC)
    return None
