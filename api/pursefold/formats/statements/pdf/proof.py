"""Checking a reading against the balances and totals that its statement prints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

from pursefold.domain.messages import Message, message
from pursefold.domain.money import Currency
from pursefold.formats.statements.model import lines_named
from pursefold.formats.statements.pdf.stated import Meaning, Stated
from pursefold.formats.statements.table.running_balance import best_fit


class Verdict(NamedTuple):
    """With neither a proof nor a fault, the file states too little."""

    is_proved: bool = False
    fault: Message | None = None
    sign: int = 1  # -1 where the balances fall as the amounts rise
    closing: int | None = None
    is_whole: bool = False  # A running balance alone leaves the sign of the first amount open.
    misprinted: Sequence[int] = ()  # the lines whose running balance is off, though the whole adds up


@dataclass(frozen=True)
class Claims:
    openings: list[int]
    closings: list[int]
    are_firm: bool  # A figure that is called only "Balance" can prove a reading, but not refute it.
    totals_in: list[int]
    totals_out: list[int]

    @classmethod
    def of(
        cls, stated: Sequence[Stated], value_of: Callable[[Stated], int | None], first: int, last: int, runs_back: bool
    ) -> Self:
        """`first` and `last` are the lines between which the transactions stand."""
        known = [(one, value) for one in stated if (value := value_of(one)) is not None]

        def values(meaning: Meaning, after: int = 0, before: int | None = None) -> list[int]:
            found = (
                value
                for one, value in known
                if one.meaning is meaning and after < one.line and (before is None or one.line < before)
            )
            return list(dict.fromkeys(found))[:50]

        def ends(meaning: Meaning) -> tuple[list[int], list[int]]:
            above, below = values(meaning, before=first), values(meaning, after=last)
            if len(above) > 1 and not below:  # A summary at the top has both.
                return above[:1], above[1:]
            return (below, above) if runs_back else (above, below)

        carried, bare = ends(Meaning.CARRIED), ends(Meaning.BARE)
        openings, closings = values(Meaning.OPENING) or carried[0], values(Meaning.CLOSING) or carried[1]
        totals = ([abs(one) for one in values(meaning)] for meaning in (Meaning.TOTAL_IN, Meaning.TOTAL_OUT))
        return cls(openings or bare[0], closings or bare[1], bool(openings and closings), *totals)


def judge(
    claims: Claims, amounts: Sequence[int], balances: Sequence[int | None], lines: Sequence[int], currency: Currency
) -> Verdict:
    total = sum(amounts)
    fit = best_fit(list(zip(amounts, balances, strict=True)))
    differing = sorted(lines[place] for place in fit.differing)
    for sign, opening, closing in product((fit.sign, -fit.sign), claims.openings, claims.closings):
        if opening + sign * total == closing and (not differing or fit.is_proof):
            return Verdict(True, None, sign, closing, True, differing)
    if differing:
        return Verdict(
            fault=message("its balance does not follow from the amounts at {lines}", lines=lines_named(differing))
        )
    if claims.are_firm:
        start, end, read = map(currency.to_major, (claims.openings[0], claims.closings[-1], total))
        fault = message(
            "its balance goes from {start} to {end}, but the transactions that were read come to {total}",
            start=start,
            end=end,
            total=read,
        )
        return Verdict(fault=fault)
    sums = sum(one for one in amounts if one > 0), -sum(one for one in amounts if one < 0)
    sides = list(zip(sums, (claims.totals_in, claims.totals_out), strict=True))
    for found, totals in sides:
        if totals and found not in totals and found != sum(totals):
            fault = message(
                "it states a total of {stated}, but the transactions that were read come to {total}",
                stated=currency.to_major(max(totals)),
                total=currency.to_major(found),
            )
            return Verdict(fault=fault)
    is_totalled = any(totals for _, totals in sides) and all(totals or not found for found, totals in sides)
    steps = list(zip(amounts, balances, strict=True))[:: -1 if fit.newest_first else 1]
    (first_amount, first_balance), last_balance = steps[0], steps[-1][1]
    before = None if first_balance is None else first_balance - fit.sign * first_amount
    if fit.agreeing and claims.openings and before not in (None, *claims.openings) and not is_totalled:
        return Verdict(fault=message("its first transaction does not follow from its opening balance"))
    is_chained = bool(fit.agreeing) and last_balance is not None
    if is_chained and claims.closings and last_balance not in claims.closings and not is_totalled:
        return Verdict(fault=message("its last transaction does not lead to its closing balance"))
    is_whole = is_totalled or (is_chained and before in (0, *claims.openings))
    return Verdict(is_totalled or is_chained, None, fit.sign, last_balance if is_chained else None, is_whole)
