"""Where missing money is missed, and where it could come from. Amounts are sizes in minor units."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pursefold.domain.targets import share_out


class Fund(NamedTuple):
    """Money that no bill is waiting for."""

    id: str
    spare: int  # can go with no target slipping
    saved: int  # counts towards a target


class Withdrawal(NamedTuple):
    id: str
    amount: int
    slips_by: int


def in_proportion(amount: int, weights: Mapping[str, int]) -> Counter[str]:
    """Parts that sum to the amount, or to the weights if those are less. None is above its weight."""
    parts: Counter[str] = Counter()
    whole = sum(weights.values())
    amount = min(amount, whole)
    for key, weight in weights.items():
        if weight:
            parts[key] = amount * weight // whole
            amount, whole = amount - parts[key], whole - weight
    return parts


def shortfall_by_card(owed: Mapping[str, int], shortfall: int, caused: Mapping[str, int]) -> Counter[str]:
    """A card first bears what was overspent on it. The rest was cash that stood behind all the cards alike."""
    own = in_proportion(shortfall, {card: min(caused.get(card, 0), debt) for card, debt in owed.items()})
    return own + in_proportion(shortfall - own.total(), {card: debt - own[card] for card, debt in owed.items()})


def raise_money(amount: int, funds: Sequence[Fund]) -> list[Withdrawal]:
    """From spare money before any that is saved, and otherwise in the order given."""
    spare = share_out(amount, [fund.spare for fund in funds])
    saved = share_out(amount - sum(spare), [fund.saved for fund in funds])
    withdrawals = (Withdrawal(fund.id, free + slip, slip) for fund, free, slip in zip(funds, spare, saved, strict=True))
    return sorted(
        (withdrawal for withdrawal in withdrawals if withdrawal.amount), key=lambda withdrawal: withdrawal.slips_by > 0
    )
