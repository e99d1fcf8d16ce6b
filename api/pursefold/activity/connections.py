"""What one connection has changed and read, for the person whose it is."""

from typing import NamedTuple

from sqlmodel import col

from pursefold.activity.service import ChangeView, change_views
from pursefold.budgets.service import BudgetView, budget_view
from pursefold.core.caller import Caller, budgets_reached
from pursefold.core.context import Context
from pursefold.store.tables.grants import ReadCount
from pursefold.store.tables.log import LoggedChange
from pursefold.users.tokens import GrantView, get_grant

_CHANGES_SHOWN = 10


class ChangesInBudget(NamedTuple):
    budget: BudgetView
    latest: list[ChangeView]
    has_more: bool


class ConnectionActivity(NamedTuple):
    grant: GrantView
    changes: list[ChangesInBudget]
    reads: list[ReadCount]


def connection_activity(caller: Caller, grant_id: str) -> ConnectionActivity:
    """Its changes are those in any of the caller's budgets, also one that has been taken from it."""
    grant = get_grant(caller, grant_id)
    with caller.site.database.read() as connection:
        contexts = [Context(connection, caller, reach) for reach in budgets_reached(connection, caller)]
        changes = [found for context in contexts if (found := _changes_in(context, grant.id)).latest]
    return ConnectionActivity(grant, changes, caller.site.reads.counts_of(grant.id))


def _changes_in(context: Context, grant_id: str) -> ChangesInBudget:
    its_own, newest_first = col(LoggedChange.grant_id) == grant_id, [col(LoggedChange.version).desc()]
    found = context.all(LoggedChange, its_own, order_by=newest_first, limit=_CHANGES_SHOWN + 1)
    latest = change_views(context, found[:_CHANGES_SHOWN])
    return ChangesInBudget(budget_view(context), latest, len(found) > len(latest))
