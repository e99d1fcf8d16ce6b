"""Checking amounts against a running balance."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

Step = tuple[int, int | None]  # an amount, and the balance after it where the row gives one


class Fit(NamedTuple):
    agreeing: int
    differing: list[int]  # places among the steps
    newest_first: bool
    sign: int  # -1 where the balance is what is owed

    @property
    def is_proof(self) -> bool:
        return self.agreeing > len(self.differing)


def best_fit(steps: Sequence[Step]) -> Fit:
    fits = [_fit(steps, newest_first, sign) for sign, newest_first in product((1, -1), (False, True))]
    return max(fits, key=lambda fit: fit.agreeing)


def directions_shown(steps: Sequence[Step], newest_first: bool, opening: int | None) -> list[int | None]:
    """For amounts without signs: 1 or -1 for each by which the balance moves, else None."""
    found: list[int | None] = []
    for amount, balance in reversed(steps) if newest_first else steps:
        moved = None if balance is None or opening is None else balance - opening
        found.append(1 if moved == amount else -1 if moved == -amount else None)
        opening = balance
    return found[::-1] if newest_first else found


def _fit(steps: Sequence[Step], newest_first: bool, sign: int) -> Fit:
    agreeing, differing = 0, []
    expected: int | None = None
    for place in reversed(range(len(steps))) if newest_first else range(len(steps)):
        amount, balance = steps[place]
        if expected is not None:
            expected += sign * amount
            if balance == expected:
                agreeing += amount != 0
            elif balance is not None:
                differing.append(place)
        expected = expected if balance is None else balance
    return Fit(agreeing, differing, newest_first, sign)
