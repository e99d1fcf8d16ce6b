"""Paying off debts month by month, with interest charged before each payment. Amounts are sizes in minor units."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from pursefold.domain import limits
from pursefold.domain.loans import Charge, Terms, terms_on

LONGEST_YEARS = 100


class Strategy(StrEnum):
    AVALANCHE = "avalanche"
    SNOWBALL = "snowball"


class Debt(NamedTuple):
    id: str
    owed: int
    terms: Sequence[Terms]  # oldest first


class Extra(NamedTuple):
    monthly: int = 0
    one_off: int = 0
    one_off_after_months: int = 0


class PlannedMonth(NamedTuple):
    """Each by debt."""

    paid: Mapping[str, int]  # with the escrow
    interest: Mapping[str, int]
    owed: Mapping[str, int]  # afterwards


@dataclass
class Payoff:
    months: list[PlannedMonth] = field(default_factory=list)
    months_by_debt: dict[str, int] = field(default_factory=dict)  # of those that get paid off
    interest: Counter[str] = field(default_factory=Counter)
    is_complete: bool = False


def pay_off(debts: Sequence[Debt], first_day: dt.date, extra: Extra, strategy: Strategy | None) -> Payoff:
    """With a strategy, the extra and the payments of finished debts go to the next in its order. With none, each
    debt gets only its own payment.
    """
    owed, payoff = {debt.id: debt.owed for debt in debts}, Payoff()
    for count in range(LONGEST_YEARS * 12):
        if not 0 < max(owed.values(), default=0) < limits.AMOUNT_MINOR_UNITS:
            break
        terms = {debt.id: terms_on(debt.terms, first_day + relativedelta(months=count)) for debt in debts}
        spare = extra.monthly + (extra.one_off if count == extra.one_off_after_months else 0)
        month = _pay_one_month(owed, terms, spare, strategy)
        payoff.months.append(month)
        payoff.interest.update(month.interest)
        payoff.months_by_debt |= {id_: count + 1 for id_, left in month.owed.items() if owed[id_] and not left}
        owed = dict(month.owed)
    payoff.is_complete = not any(owed.values())
    return payoff


def _pay_one_month(
    before: Mapping[str, int], terms: Mapping[str, Terms], spare: int, strategy: Strategy | None
) -> PlannedMonth:
    interest = {id_: terms[id_].for_a_month(Charge.INTEREST, amount) for id_, amount in before.items()}
    paid, owed = {}, {}
    for id_, its in terms.items():
        due = before[id_] + interest[id_]
        own = min(its.payment - its.escrow, due)
        paid[id_], owed[id_] = own + (its.escrow if due else 0), due - own
        spare += its.payment - its.escrow - own  # Taxes and insurance go on after the loan, so escrow is never freed.

    def rank(id_: str) -> tuple[object, ...]:
        by_rate, by_size = -terms[id_].rate, before[id_]
        return (by_rate, by_size) if strategy is Strategy.AVALANCHE else (by_size, by_rate)

    for id_ in sorted(owed, key=rank) if strategy else ():
        share = min(spare, owed[id_])
        paid[id_], owed[id_], spare = paid[id_] + share, owed[id_] - share, spare - share
    return PlannedMonth(paid, interest, owed)
