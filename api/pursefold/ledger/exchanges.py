"""The amount of a transfer's other side. Between two currencies, each side has its own."""

import datetime as dt
from contextlib import suppress

from pursefold.core.context import Context
from pursefold.core.rates import OLDEST_RATE, MissingRate, exchanged
from pursefold.domain.approximate import range_around
from pursefold.domain.errors import InvalidInput
from pursefold.domain.matching import Estimate, Known, Origin
from pursefold.domain.money import Currency
from pursefold.ledger.drafts import Draft, DraftLine
from pursefold.ledger.rates import equivalent
from pursefold.store.tables.ledger import Transaction


def is_exchange(context: Context, draft: Draft, line: DraftLine) -> bool:
    return context.currency_of(draft.account_id) != context.currency_of(line.transfer_account_id)


def side_amount(context: Context, draft: Draft, line: DraftLine) -> int:
    """What was named for it, or else an estimate at the day's rates."""
    if (named := _named_amount(context, draft, line)) is not None:
        return named
    source, target = map(context.currency_of, (draft.account_id, line.transfer_account_id))
    if draft.budget_amount is not None and not draft.is_split and source != target:
        return -exchanged(context, draft.budget_amount, context.currency, target, draft.date)
    return -exchanged(context, line.amount, source, target, draft.date)


def side_amount_after_edit(context: Context, draft: Draft, line: DraftLine, old: DraftLine) -> int:
    """An estimate follows the edit. An amount that a person or a bank gave stays."""
    if not is_exchange(context, draft, line) or _named_amount(context, draft, line) is not None:
        return side_amount(context, draft, line)
    stored = old.transfer_amount or 0
    if line.amount != old.amount and _was_made_from(context, draft, str(old.transfer_transaction_id)):
        with suppress(MissingRate):
            if stored == side_amount(context, draft, old):
                return side_amount(context, draft, line)
    return _opposite(line, abs(stored))


def exchange_estimate(amount: int, *, is_from_rates: bool) -> Estimate:
    """What a bank may report for a transfer's side. It replaces an amount that someone named only as a question."""
    return Estimate(*range_around(amount), is_as_posted=is_from_rates, is_exchange=True)


def wanted_side(context: Context, draft: Draft, line: DraftLine) -> Known:
    """A transfer's other side as it is or would be made, for matching with what that account's bank has reported."""
    amount = (line.transfer_amount if line.transfer_id else None) or side_amount(context, draft, line)
    side = Known(str(line.id), Origin.MADE, draft.date, amount)
    if is_exchange(context, draft, line):
        source, target = map(context.currency_of, (draft.account_id, line.transfer_account_id))
        is_named = line.other_amount is not None or draft.budget_amount is not None
        is_estimate = not is_named and follows_from_rates(context, (line.amount, source), (amount, target), draft.date)
        side.estimate = exchange_estimate(amount, is_from_rates=is_estimate)
    return side


def follows_from_rates(context: Context, one: tuple[int, Currency], other: tuple[int, Currency], day: dt.date) -> bool:
    """Whether `other` is the estimate for `one`. The day's own rate may have come only after that was made."""
    days = (day - dt.timedelta(days=age) for age in range(OLDEST_RATE.days + 1))
    return any(equivalent(context, -one[0], one[1], other[1], earlier) == other[0] for earlier in days)


def _was_made_from(context: Context, draft: Draft, side_id: str) -> bool:
    """And no bank has had its say on it since."""
    side = context.get(Transaction, side_id)
    return not side.cleared and side.position > context.get(Transaction, str(draft.id)).position


def _named_amount(context: Context, draft: Draft, line: DraftLine) -> int | None:
    if not is_exchange(context, draft, line):
        if line.other_amount not in (None, abs(line.amount)):
            raise InvalidInput("Both accounts have the same currency, so both sides have the same amount.")
        return -line.amount
    if line.other_amount is not None:
        return _opposite(line, line.other_amount)
    is_in_budget = context.currency_of(line.transfer_account_id) == context.currency
    if is_in_budget and draft.budget_amount is not None and not draft.is_split:
        return _opposite(line, abs(draft.budget_amount))
    return None


def _opposite(line: DraftLine, size: int) -> int:
    return -size if line.amount > 0 else size
