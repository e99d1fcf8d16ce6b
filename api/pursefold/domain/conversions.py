"""What the lines of a transaction in another currency count for in the budget's."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

from pursefold.domain.postings import Posting

# The budget's minor units for one minor unit of an account's currency.
UnitRate = Fraction


def rounded(exact: Fraction) -> int:
    """To the nearest unit, and a half away from zero, so that money in and money out round alike."""
    size = int(abs(exact) + Fraction(1, 2))
    return -size if exact < 0 else size


def converted(amounts: Sequence[int], rate: UnitRate) -> list[int]:
    """Each of them, so that together they make the converted sum."""
    sums = [rounded(amount * rate) for amount in accumulate(amounts, initial=0)]
    return [after - before for before, after in pairwise(sums)]


def follows_other_side(posting: Posting, has_given_amount: bool, other_has_given_amount: bool) -> bool:
    """A transfer's sides cancel. The one in the budget's currency decides, or one that was told, or the sender."""
    if posting.transfer_id is None or posting.currency is None:
        return False
    if posting.other_currency is None or has_given_amount != other_has_given_amount:
        return posting.other_currency is None or other_has_given_amount
    return (posting.amount, str(posting.line_id)) > (posting.other_amount or 0, posting.transfer_id)


def budget_amounts(
    lines: Sequence[Posting], former: Sequence[Posting], whole: int | None, days_rate: Callable[[bool], UnitRate | None]
) -> list[int]:
    """For lines that are new or have changed. `former` has the transaction's lines before that, if in this currency.

    `whole` is what they must sum to. `days_rate(True)` raises if there is no rate.
    """
    amounts, total = [line.amount for line in lines], sum(line.amount for line in lines)
    former_total, former_whole = sum(one.amount for one in former), sum(one.in_budget for one in former)
    if whole is None and former and total == former_total:
        whole = former_whole
    if whole is not None and total:
        return converted(amounts, UnitRate(whole, total))
    rate = days_rate(any(amounts) and not former_total) or UnitRate()
    if former_total and (not rate or rounded(former_total * rate) != former_whole):
        rate = UnitRate(former_whole, former_total)  # It had a rate of its own, such as a card's.
    first, *others = converted(amounts, rate)
    return [first + (whole or 0), *others]
