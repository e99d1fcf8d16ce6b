"""Giving each line in another currency its amount in the budget's, whichever operation wrote it.

It is stored, and stays until the line's own amount changes. So a later rate rewrites nothing.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pursefold.core.rates import DailyRates
from pursefold.core.totals import postings_of
from pursefold.domain.conversions import budget_amounts, follows_other_side
from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import by_reader, message
from pursefold.domain.money import Currency
from pursefold.domain.postings import Posting
from pursefold.store.sql import chunks
from pursefold.store.tables.ledger import Line

if TYPE_CHECKING:
    from pursefold.core.change import Change

Postings = Sequence[Posting]


@dataclass
class Conversions:
    """What a change knows of the transactions that it has touched and not yet settled, by their ids."""

    given: dict[str, int] = field(default_factory=dict)  # the budget amounts that a caller named
    former: dict[str, Postings] = field(default_factory=dict)
    are_restored: bool = False  # An undo puts back the budget amounts too.


def convert_lines(change: "Change", transaction_ids: Iterable[str]) -> None:
    touched = [
        postings
        for ids in chunks(transaction_ids)
        for postings in postings_of(change.connection, change.budget.id, ids)
        if any(one.currency or one.other_currency or one.budget_amount is not None for one in postings)
    ]
    days: dict[Currency, set[dt.date]] = defaultdict(set)
    for first, *_ in touched:
        days[change.currency_of(first.account_id)].add(first.date)
    rates = {currency: DailyRates(change, currency, its_days) for currency, its_days in days.items()}

    amounts: dict[str, int | None] = {}
    for postings in touched:
        leading = [one for one in postings if not _follows(change, one)]
        if postings[0].currency:
            decided = _decide(change, postings, leading, rates[change.currency_of(postings[0].account_id)])
        else:
            decided = [line.amount for line in leading]
        for line, amount in zip(leading, decided, strict=True):
            amounts[str(line.line_id)] = change.currency.bounded(amount) if line.currency else None
            if line.other_currency:
                amounts[str(line.transfer_id)] = -amount
        for line in postings:
            amounts.setdefault(str(line.line_id), -line.other_in_budget)
    change.update_each(Line, {line_id: {"budget_amount": amount} for line_id, amount in amounts.items()})


def _follows(change: "Change", line: Posting) -> bool:
    given = change.conversions.given
    return follows_other_side(line, line.transaction_id in given, line.other_transaction_id in given)


def _decide(change: "Change", postings: Postings, leading: Postings, rates: DailyRates) -> list[int]:
    first, following = postings[0], [one for one in postings if one not in leading]
    former = [one for one in change.conversions.former.get(first.transaction_id, ()) if one.currency == first.currency]
    whole = change.conversions.given.get(first.transaction_id)
    if whole is not None:
        if whole * first.total < 0:
            raise InvalidInput("Both amounts are money out, or both are money in. Give them the same sign.")
        whole += sum(one.other_in_budget for one in following)
        if whole and not leading:
            differs = message("This is a transfer, so in the budget's currency it is what its other side is.")
            raise InvalidInput("{differs}{advice}", differs=differs, advice=by_reader(programs=" Give to_amount."))
    elif all(one.budget_amount is not None for one in leading) and (
        change.conversions.are_restored or (former and _amounts_of(postings) == _amounts_of(former))
    ):
        return [one.in_budget for one in leading]
    if not leading:
        return []
    return budget_amounts(leading, former, whole, lambda needed: (rates.on if needed else rates.find)(first.date))


def _amounts_of(postings: Postings) -> dict[str | None, int]:
    return {one.line_id: one.amount for one in postings}
