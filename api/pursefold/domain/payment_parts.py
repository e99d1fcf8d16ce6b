"""Some lenders list what each payment went to, all of it as money in. Only the principal lowers the debt."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pursefold.domain.loans import Charge, Terms, charge_named_in, names_another_cost, names_principal, terms_on
from pursefold.domain.matching import Incoming
from pursefold.domain.text import name_key

# They are looked for inside words. Accents are left out.
_GIVEN_BACK = ("refund", "revers", "rebate", "waive", "adjust", "correct", "erstatt", "storno", "rembours", "reembols")


class Restated(NamedTuple):
    transactions: list[Incoming]  # each in its place
    repeated: set[int]  # the places of principal whose whole payment is listed too


def as_payments_and_charges(listed: Sequence[Incoming], terms: Sequence[Terms]) -> Restated:
    """The principal becomes the whole payment, as the paying bank has it, and the other parts become charges."""
    restated = Restated(list(listed), set())
    # A lender that charges its interest in a line of its own takes all of a payment off the debt.
    if any(one.amount < 0 and _charge(one) is Charge.INTEREST and not _is_given_back(one) for one in listed):
        return restated
    for credits in _by_payment(listed):
        costs = {place: one for place, one in credits.items() if _is_a_cost(one)}
        rest = {place: one for place, one in credits.items() if place not in costs}
        if not (rest and any(map(_charge, costs.values()))):
            continue
        for place, one in costs.items():
            restated.transactions[place] = one._replace(amount=-one.amount)
        charged, largest = _total(costs.values()), max(rest, key=lambda place: listed[place].amount)
        if 2 * listed[largest].amount == _total(credits.values()) and len(rest) > 1:
            restated.repeated.update(rest.keys() - {largest})
            continue
        usual = terms_on(terms, listed[largest].date).payment if terms else None
        if not any(_is_whole(one, charged, usual) for one in rest.values()):
            # Any other is extra principal.
            place = min(rest, key=lambda at: abs(listed[at].amount + charged - usual) if usual else at)
            parts = [listed[place], *costs.values()]
            names = " + ".join(dict.fromkeys(filter(None, (one.payee for one in parts))))
            restated.transactions[place] = listed[place]._replace(amount=_total(parts), payee=names or None)
    return restated


def _by_payment(listed: Sequence[Incoming]) -> Iterable[dict[int, Incoming]]:
    """A day's credits by their places. A text that comes again on that day belongs to another payment."""
    seen = Counter[tuple[dt.date, int]]()
    payments: dict[tuple[dt.date, int], dict[int, Incoming]] = defaultdict(dict)
    for place, one in enumerate(listed):
        if one.amount > 0 and not (one.pending or _is_given_back(one)):
            seen[one.date, one.wording] += 1
            payments[one.date, seen[one.date, one.wording]][place] = one
    return payments.values()


def _is_whole(credit: Incoming, charged: int, usual: int | None) -> bool:
    """For a credit that may be the payment or only its principal."""
    if credit.amount < charged or (names_principal(_text(credit)) and not _charge(credit)):
        return False
    return usual is None or abs(credit.amount - usual) <= abs(credit.amount + charged - usual)


def _is_a_cost(credit: Incoming) -> bool:
    return bool(_charge(credit) or names_another_cost(_text(credit))) and not names_principal(_text(credit))


def _charge(one: Incoming) -> Charge | None:
    return charge_named_in(_text(one))


def _is_given_back(one: Incoming) -> bool:
    key = name_key(_text(one))
    return any(word in key for word in _GIVEN_BACK)


def _text(one: Incoming) -> str:
    return f"{one.payee or ''} {one.notes or ''}"


def _total(transactions: Iterable[Incoming]) -> int:
    return sum(one.amount for one in transactions)
