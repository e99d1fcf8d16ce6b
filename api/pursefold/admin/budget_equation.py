"""The money in on-budget accounts is To Budget, the envelopes and the hold, with what no envelope has taken yet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from sqlalchemy import Connection

from pursefold.domain.envelopes import Envelope, History, Mode, figures_for
from pursefold.domain.months import BudgetCalendar, Month
from pursefold.domain.postings import Posting, Totals
from pursefold.store.sql import fetch_by
from pursefold.store.tables.ledger import Account, BudgetedAmount, CarryoverSwitch, Category, Group, Hold


class BudgetEquation:
    """It is taken after the last month in which anything happened, so that both sides of every transfer are in."""

    def __init__(self, connection: Connection, budget_id: str, calendar: BudgetCalendar) -> None:
        self._connection, self._budget_id, self._calendar = connection, budget_id, calendar
        self._uncategorized = 0
        self._revalued = Counter[Month]()

    def add(self, postings: Iterable[Posting]) -> None:
        for line in postings:
            if line.off_budget or line.category_id:
                continue
            if line.revaluation:
                self._revalued[self._calendar.month_of(line.date)] += line.in_budget
            elif line.transfer_id is None or line.other_off_budget:
                self._uncategorized += line.in_budget

    def faults(self, stored: Totals) -> Iterator[str]:
        history = self._history(stored)
        months = [*history.budgeted, *history.spent, *history.holds, *history.revalued]
        # A tracking budget can become an envelope budget at any time, so it is held to the same.
        figures = figures_for(max(months, default="2000-01"), history, Mode.ENVELOPE)
        not_counted = {one.id for one in history.envelopes if one.income and not one.counted}
        outside = self._uncategorized + sum(spent for (id_, _), spent in stored.spent.items() if id_ in not_counted)
        in_budget = figures.to_budget + sum(figures.balances.values()) + figures.held + outside
        if (in_accounts := self._in_accounts(stored)) != in_budget:
            yield (
                f"The on-budget accounts hold {in_accounts}, but To Budget, the envelopes, the hold "
                f"and the money in no envelope add up to {in_budget}."
            )

    def _in_accounts(self, stored: Totals) -> int:
        accounts = fetch_by(self._connection, Account, budget_id=self._budget_id, off_budget=False)
        own, foreign = ({one.id for one in accounts if bool(one.currency) == wanted} for wanted in (False, True))
        sums = ((own, stored.amount), (foreign, stored.booked))
        return sum(amount for ids, cells in sums for (id_, _), amount in cells.items() if id_ in ids)

    def _history(self, stored: Totals) -> History:
        connection, budget_id = self._connection, self._budget_id
        groups = {group.id: group for group in fetch_by(connection, Group, budget_id=budget_id)}
        envelopes = [
            Envelope(category.id, group.income, group.counted)
            for category in fetch_by(connection, Category, budget_id=budget_id)
            if (group := groups.get(category.group_id))
        ]
        budgeted: dict[Month, dict[str, int]] = defaultdict(dict)
        for row in fetch_by(connection, BudgetedAmount, budget_id=budget_id):
            budgeted[row.month][row.category_id] = row.amount
        switches: dict[Month, dict[str, bool]] = defaultdict(dict)
        for switch in fetch_by(connection, CarryoverSwitch, budget_id=budget_id):
            switches[switch.month][switch.category_id] = switch.enabled
        holds = {hold.month: hold.amount for hold in fetch_by(connection, Hold, budget_id=budget_id)}
        return History(envelopes, budgeted, stored.spent_by_month(), switches, holds, self._revalued)
