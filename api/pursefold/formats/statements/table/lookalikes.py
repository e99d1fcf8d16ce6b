"""Transactions whose words make them look like something else. The figures tell."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from pursefold.formats.statements.table import running_balance
from pursefold.formats.statements.table.running_balance import Step


def counted_though_unbooked(steps: Mapping[int, Step], unbooked: Mapping[int, str]) -> set[int]:
    """A wallet calls money from a bank pending for good, and its later balances rest on it.

    A pending purchase may be in the newest balances too, but no booked transaction comes after it.
    """
    fit = running_balance.best_fit(list(steps.values()))
    moves = dict(zip(steps, running_balance.moves_balance(list(steps.values()), fit), strict=True))
    in_time = list(steps)[::-1] if fit.newest_first else list(steps)
    counted = {
        unbooked[place]
        for place, later in pairwise(in_time)
        if place in unbooked and later not in unbooked and steps[place][0] and moves[place] and moves[later]
    }
    # With no row on one side, it shows by filling an empty wallet or by making good just what was spent.
    for first, second in pairwise(in_time):
        (amount, balance), is_emptied = steps[first], steps[second][1] == 0 and moves[second]
        if is_emptied and amount == balance and (first in unbooked) != (second in unbooked):
            counted |= {unbooked[one] for one in (first, second) if one in unbooked and steps[one][0] > 0}
    return {place for place in steps if unbooked.get(place) in counted and moves[place] is not False}


def are_transactions(steps: Mapping[int, Step], named: Sequence[int], bare: Sequence[int]) -> dict[int, bool | None]:
    """For the bare names among the rows that are named for a balance. None is for one that nothing tells of."""
    fit = running_balance.best_fit(list(steps.values()))
    moves = dict(zip(steps, running_balance.moves_balance(list(steps.values()), fit), strict=True))
    borne_out = _borne_out(steps, [place for place in named if place in steps])
    ends = (min(steps, default=0), max(steps, default=0))

    def is_transaction(place: int) -> bool | None:
        amount, balance = steps.get(place, (0, None))
        if not amount or place in borne_out:
            return False
        if balance is not None:
            return bool(moves[place]) or abs(amount) != abs(balance)
        if amount < 0 or (place not in ends and len(bare) == 1):
            return True
        return None if len(named) == 1 else False

    return {place: is_transaction(place) for place in bare}


def _borne_out(steps: Mapping[int, Step], named: Sequence[int]) -> set[int]:
    """Those that differ from the next of their kind by just the transactions between, or that sum up all the others."""
    total, so_far, lines = 0, {}, set(named)
    for place, (amount, _) in steps.items():
        total += 0 if place in lines else amount
        so_far[place] = total
    figures = {place: steps[place][0] or steps[place][1] or 0 for place in named}
    found = {place for place in named if figures[place] == total and len(steps) - len(named) > 1}
    for one, other in pairwise(named):
        if (between := so_far[other] - so_far[one]) and abs(figures[other] - figures[one]) == abs(between):
            found |= {one, other}
    return found
