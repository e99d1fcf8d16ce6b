"""The sums of a first budget: what repeats in a short history, what a month costs, and what past months lack."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import pairwise
from math import ceil

from pursefold.domain.envelopes import Figures, History, Mode, figures_after, needs_covering
from pursefold.domain.months import Month, add_months
from pursefold.domain.repeats import Charge, Series, cadence_of, find_series

# How far back spending counts toward a target.
RECENT_DAYS = 183

_DAYS_A_MONTH = Fraction(1461, 48)
_NEARLY_A_MONTH = Fraction(1, 6)
_FEWEST_DAYS_APART = 25  # of charges that come at most monthly
_SMALLEST_STEP = 5  # whole units of the currency


def regular_series(charges: Sequence[Charge], last_day: date, is_expected: bool) -> list[Series]:
    """Those still running on `last_day`. Of a utility or an employer, which `is_expected`, steady dates are enough."""

    def search(some: Sequence[Charge]) -> list[Series]:
        found = find_series(some, last_day)
        if not found and is_expected and (cadence := cadence_of(some)):
            return [Series(cadence, list(some), varies=True)]
        return found

    # Twice a month is nearly every two weeks, but it keeps its days.
    halves = [*search(charges[::2]), *search(charges[1::2])]
    is_twice_a_month = [one.cadence.per_year for one in halves] == [12, 12] and (
        sum(len(one.charges) for one in halves) == len(charges)
    )
    return [one for one in (halves if is_twice_a_month else search(charges)) if not one.has_lapsed(last_day)]


def months_in(first: date, last: date) -> Fraction:
    """At least one. Three statements seldom have a transaction on their first and last day, yet are three months."""
    months = ((last - first).days + 1) / _DAYS_A_MONTH
    return max(Fraction(round(months)) if abs(months - round(months)) <= _NEARLY_A_MONTH else months, Fraction(1))


def cost_a_month(charges: Sequence[Charge], months: Fraction) -> Fraction:
    """Of one payee, net of refunds. Five weeks may hold two rents, but a month costs one."""
    cost = -sum(one.amount for one in charges) / months
    if all((later.date - earlier.date).days >= _FEWEST_DAYS_APART for earlier, later in pairwise(charges)):
        return min(cost, Fraction(max((abs(one.amount) for one in charges), default=0)))
    return cost


def round_target(cost: Fraction, unit: int, is_exact: bool) -> int:
    """Up to a whole `unit` for fixed bills, and else to a figure that a person would choose, such as 45 or 380."""
    whole = max(ceil(cost / unit), 0)
    step = 1 if is_exact else max(_SMALLEST_STEP, 10 ** (len(str(whole)) - 2))
    return ceil(Fraction(whole, step)) * step * unit


def past_shortfalls(
    history: History, month: Month, categorized: Mapping[Month, Mapping[str, int]]
) -> dict[Month, Counter[str]]:
    """What to budget in the months before `month`, so that spending from before the budget is no overspending.

    `history` includes what is newly `categorized`. A month that was budgeted keeps the overspending that it had.
    """
    found: dict[Month, Counter[str]] = {}
    figures = Figures()
    active = {*history.spent, *history.budgeted, *history.carryover_switches, *history.holds}
    for past in sorted(one for one in active | {add_months(one, 1) for one in active} if one < month):
        figures = figures_after(figures, past, history, Mode.ENVELOPE)
        short = Counter(
            {id_: -left for id_, left in figures.balances.items() if needs_covering(left, id_ in figures.carrying_over)}
        )
        if history.budgeted.get(past):
            short &= Counter({id_: -amount for id_, amount in categorized.get(past, {}).items()})
        if short:
            found[past] = short
    return found


def with_added(
    history: History, spent: Mapping[Month, Mapping[str, int]], budgeted: Mapping[Month, Mapping[str, int]]
) -> History:
    return replace(history, spent=_summed(history.spent, spent), budgeted=_summed(history.budgeted, budgeted))


def _summed(*parts: Mapping[Month, Mapping[str, int]]) -> dict[Month, Counter[str]]:
    sums: dict[Month, Counter[str]] = {}
    for part in parts:
        for month, amounts in part.items():
            sums.setdefault(month, Counter()).update(amounts)
    return sums
