"""Telling which schedule a real transaction pays."""

from collections import defaultdict

from pursefold.core.context import Context
from pursefold.domain.approximate import range_around
from pursefold.domain.matching import NEAR_DAYS
from pursefold.domain.occurrences import Occurrences
from pursefold.domain.rules.actions import takes_category
from pursefold.domain.rules.transactions import Facts, RuleTransaction
from pursefold.ledger.rates import equivalent
from pursefold.ledger.schedules import is_paid_from, occurrences_of
from pursefold.store.tables.automation import Schedule


class Matcher:
    """A payment has its schedule's account and payee, an amount in its range, and a date near an open one."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_payee = context.derived("schedules by payee", [Schedule], self._index)
        self._occurrences: dict[str, Occurrences] = {}

    def schedule_for(self, transaction: RuleTransaction) -> Schedule | None:
        """One that a rule has linked it to, or else the best fit: the nearest date, then the nearest amount."""
        if transaction.schedule:
            return self._context.get(Schedule, transaction.schedule)
        if transaction.payee is None and transaction.payee_name:
            return None  # No schedule names a payee that is yet to be made.
        fits = [
            (one, transaction.amount)
            for one in self._by_payee.get(transaction.payee, ())
            if is_paid_from(self._context, one, transaction.account)
        ]
        if transaction.payee:  # A transfer may be entered from its other side.
            fits += [
                (one, amount)
                for one in self._by_payee.get(transaction.account, ())
                if one.account_id == transaction.payee and (amount := self._own_side(one, transaction)) is not None
            ]
        ranked = [
            (abs(due - transaction.date), abs(one.amount - amount), place)
            for place, (one, amount) in enumerate(fits)
            if one.min_amount <= amount <= one.max_amount
            and (due := self._occurrences_of(one).open_date_near(transaction.date, reach_days(one)))
        ]
        return fits[min(ranked)[-1]][0] if ranked else None

    def _own_side(self, schedule: Schedule, other_side: RuleTransaction) -> int | None:
        """From another currency, an amount that is near the schedule's by the day's rate counts as that."""
        source, target = map(self._context.currency_of, (other_side.account, schedule.account_id))
        amount = equivalent(self._context, -other_side.amount, source, target, other_side.date)
        low, high = range_around(schedule.amount)
        return schedule.amount if source != target and amount is not None and low <= amount <= high else amount

    def _occurrences_of(self, schedule: Schedule) -> Occurrences:
        if schedule.id not in self._occurrences:
            self._occurrences[schedule.id] = occurrences_of(self._context, schedule)
        return self._occurrences[schedule.id]

    def _index(self) -> dict[str | None, list[Schedule]]:
        found = defaultdict(list)
        for schedule in sorted(self._context.having(Schedule, ended=False), key=lambda one: one.key):
            found[schedule.transfer_account_id or schedule.payee_id].append(schedule)
        return dict(found)


def fill_in(transaction: RuleTransaction, schedule: Schedule, facts: Facts) -> None:
    """A schedule is more exact than a rule, so its category wins over a rule's, though not over the caller's."""
    transaction.schedule = schedule.id
    transaction.notes = transaction.notes or schedule.notes
    is_open = "category" not in transaction.fixed and not (transaction.parent or transaction.lines)
    if is_open and schedule.category_id and either_side_takes_category(transaction.account, transaction.payee, facts):
        transaction.category = schedule.category_id


def either_side_takes_category(account: str, payee: str | None, facts: Facts) -> bool:
    """Saving puts a transfer's category on its on-budget side."""
    from_other_side = facts.is_account(payee) and takes_category(str(payee), account, facts)
    return from_other_side or takes_category(account, payee, facts)


def reach_days(schedule: Schedule) -> int:
    return 0 if schedule.exact_date else NEAR_DAYS
