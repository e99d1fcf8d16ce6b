"""Among the transactions that were added since a version: large charges, price rises, and mere history."""

import datetime as dt
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from statistics import median_low
from typing import Any

from sqlalchemy import Select, func, select
from sqlmodel import col

from pursefold.core.change import POSITIONS_PER_VERSION
from pursefold.core.context import Context
from pursefold.domain.messages import message
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.ledger.filters import ITS_LINES, on_budget
from pursefold.notifications.choices import Topic
from pursefold.notifications.findings import Finding
from pursefold.schedules.subscriptions import RepeatQuery, find_repeating_charges
from pursefold.store.sql import Condition, total
from pursefold.store.tables.base import table_of
from pursefold.store.tables.ledger import Account, Line, Payee, Transaction
from pursefold.store.tables.log import LoggedChange

_RECENT = dt.timedelta(days=7)
_AHEAD = dt.timedelta(days=1)  # A bank may be in a later time zone.
_USUAL_OVER = dt.timedelta(days=90)
_FEWEST_FOR_USUAL = 10
_TIMES_THE_USUAL = 10
_MOST_TOLD = 5

_transaction = table_of(Transaction).c


class NewCharges:
    """Those with a recent date, largest first. Amounts are positive, and in the budget's currency."""

    def __init__(self, context: Context, since_version: int) -> None:
        self._context = context
        recent = _charges(context, context.today - _RECENT).where(_added_after(since_version))
        self._charges = sorted(context.connection.execute(recent), key=lambda charge: -charge.cost)

    def large_for(self, user_id: str, limit: Decimal | None) -> list[Finding]:
        """Without those that are scheduled, or that this person typed in."""
        money = self._context.money
        unplanned = [one for one in self._charges if not one.schedule_id]
        large = [one for one in unplanned if (money(one.cost) >= limit if limit else self._is_unusual(one))]
        return [self._large(one) for one in large[:_MOST_TOLD] if not self._is_typed_by(user_id, one)]

    @cached_property
    def price_rises(self) -> list[Finding]:
        return list(self._price_rises()) if any(one.payee_id for one in self._charges) else []

    def _price_rises(self) -> Iterator[Finding]:
        new_ids = {one.id for one in self._charges}
        for series in find_repeating_charges.within(self._context, RepeatQuery()).items:
            for step in series.price_changes[:1]:
                charge = next(one for one in series.charges if one.date == step.date)
                if charge.id in new_ids and step.after < step.before:
                    currency = self._context.currency_of(series.account_id)
                    before, after = (
                        self._context.amount_to_word(series.account_id, -currency.to_minor(amount))
                        for amount in (step.before, step.after)
                    )
                    yield Finding(
                        Topic.CHARGE,
                        f"{charge.id} price",
                        f"/transactions?payee={series.payee_id}"
                        if series.payee_id in self._context.by_id(Payee)
                        else f"/accounts/{series.payee_id}",
                        message("The price of {payee:q} has gone up.", payee=series.payee),
                        message(
                            "The price of {payee:q} has gone up from {before} to {after}.",
                            payee=series.payee,
                            before=before,
                            after=after,
                        ),
                    )

    def _is_unusual(self, charge: Any) -> bool:
        """Many times the usual charge, and half as much again as any that its payee has made lately, as rent is not."""
        usual, most_by_payee = self._earlier
        return (
            usual is not None
            and charge.cost >= _TIMES_THE_USUAL * usual
            and 2 * charge.cost >= 3 * most_by_payee.get(charge.payee_id, 0)
        )

    @cached_property
    def _earlier(self) -> tuple[int | None, dict[str, int]]:
        context, new_ids = self._context, {one.id for one in self._charges}
        charges = context.connection.execute(_charges(context, context.today - _USUAL_OVER)).all()
        earlier = sorted((one for one in charges if one.id not in new_ids), key=lambda one: one.cost)
        usual = median_low(one.cost for one in charges) if len(charges) >= _FEWEST_FOR_USUAL else None
        return usual, {one.payee_id: one.cost for one in earlier if one.payee_id}

    def _is_typed_by(self, user_id: str, charge: Any) -> bool:
        if charge.imported_id or charge.imported_payee:
            return False
        change = self._context.first(
            LoggedChange, col(LoggedChange.version) == charge.position // POSITIONS_PER_VERSION
        )
        return change is not None and (change.user_id, change.grant_id) == (user_id, None)

    def _large(self, charge: Any) -> Finding:
        context = self._context
        amount, path = context.money(charge.cost), f"/accounts/{charge.account_id}?edit={charge.id}"
        if payee := context.by_id(Payee).get(charge.payee_id):
            text = message("There is a large charge from {payee:q}.", payee=payee.name)
            with_amounts = message("There is a charge of {amount} from {payee:q}.", amount=amount, payee=payee.name)
        else:
            name = context.by_id(Account)[charge.account_id].name
            text = message("There is a large charge in {account:q}.", account=name)
            with_amounts = message("There is a charge of {amount} in {account:q}.", amount=amount, account=name)
        return Finding(Topic.CHARGE, charge.id, path, text, with_amounts)


def added_only_history(context: Context, since_version: int) -> bool:
    """Whether some changes added transactions, all of them before this month and not recent, and no other did more."""
    version = (_transaction.position // POSITIONS_PER_VERSION).label("version")
    latest_by_version = (
        select(version, func.max(_transaction.date))
        .where(context.owns(Transaction), _added_after(since_version))
        .group_by("version")
    )
    old_before = min(context.calendar.first_day(context.month(None)), context.today - _RECENT)
    of_history = {one for one, latest in context.connection.execute(latest_by_version) if latest < old_before}
    logged = select(col(LoggedChange.version)).where(
        context.owns(LoggedChange), col(LoggedChange.version) > since_version
    )
    return bool(of_history) and of_history.issuperset(context.connection.scalars(logged))


def _added_after(version: int) -> Condition:
    """An undo puts a transaction back in its old position, so that one is not new."""
    return _transaction.position >= (version + 1) * POSITIONS_PER_VERSION


def _charges(context: Context, first: dt.date) -> Select[Any]:
    """Money that was paid out of on-budget accounts, without transfers."""
    names = ("id", "account_id", "payee_id", "schedule_id", "position", "imported_id", "imported_payee")
    columns, cost = [_transaction[name] for name in names], -total(BUDGET_AMOUNT)
    return (
        select(*columns, cost.label("cost"))
        .where(context.owns(Transaction), _transaction.date.between(first, context.today + _AHEAD), on_budget(context))
        .where(~_transaction.starting_balance, ~_transaction.revaluation, ITS_LINES, col(Line.transfer_id).is_(None))
        .group_by(*columns)
        .having(cost > 0)
    )
