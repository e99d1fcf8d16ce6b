"""Settling which way round a file's signs are. On many cards' files, a plus means a purchase."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pursefold.domain.messages import Message, message
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import Entry, Signs, Statement

_FEW = 3
_MOST_TEXTS = 1_000
_MOSTLY_IN = message("Most transactions were read as money in. If they are purchases on a card, reverse the signs.")
_NO_MINUS = message("no amount has a minus, and no column says whether money came or went")
_LIKE_A_CARD = message("the file looks like a card's that writes purchases with a plus and repayments with a minus")


@dataclass(frozen=True)
class _Side:
    """The transactions of one sign, and how many of their distinct wordings tell of each kind."""

    count: int
    texts: int
    refunds: int
    repayments: int  # of a card, refunds among them
    payments: int  # these, and what is only called a payment
    incomes: int
    purchases: int

    @classmethod
    def of(cls, wordings: list[tuple[str, ...]]) -> Self:
        texts = list(dict.fromkeys(wordings))[:_MOST_TEXTS]
        refunds, repayments, incomes, purchases = (
            {parts for parts in texts if any(vocabulary.mentions(kind, part) for part in parts)}
            for kind in ("refund", "card_payment", "income", "purchase")
        )
        payments = {parts for parts in texts if any(vocabulary.is_one("payment", part) for part in parts)}
        incomes |= {parts for parts in texts if any(vocabulary.is_one("income", part) for part in parts)}
        repayments |= refunds
        kinds = (refunds, repayments, payments | repayments, incomes | refunds, purchases - refunds - incomes)
        return cls(len(wordings), len(texts), *map(len, kinds))


def settle_signs(
    statement: Statement,
    entries: Sequence[Entry],
    kinds: Sequence[Sequence[str]] = (),
    *,
    is_card: bool,
    follows_balance: bool = False,
) -> None:
    """For amounts that have only their signs. `kinds` are each entry's type and category in the file."""
    if statement.choices.signs:
        return
    wordings = [
        (one.amount, tuple(filter(None, (one.payee, one.notes, *(kinds[place] if kinds else ())))))
        for place, one in enumerate(entries)
    ]
    plus, minus = (_Side.of([parts for amount, parts in wordings if sign * amount > 0]) for sign in (1, -1))
    usual = statement.choices.usual_signs
    if plus.count and not minus.count:
        # It may have no signs at all, and then no transaction of it speaks for another.
        if plus.incomes < plus.texts:
            statement.signs = usual
            if not usual:
                _ask_or_warn(statement, _NO_MINUS, must_ask=is_card or not follows_balance)
        return
    statement.signs = _shown_by_kinds(plus, minus, is_card) or _shown_by_history(statement, entries) or usual
    if statement.signs:
        return
    if _looks_like_a_card(plus, minus, is_card and not follows_balance):
        raise signs_question(_LIKE_A_CARD)
    if plus.count >= max(_FEW, 3 * minus.count):
        _ask_or_warn(
            statement, message("most amounts have no minus, as on a card's file"), must_ask=not follows_balance
        )
    elif plus.count > minus.count and not plus.incomes:
        statement.warn(_MOSTLY_IN)
    elif minus.count >= max(_FEW, 3 * plus.count):
        statement.signs = Signs.AS_WRITTEN


def question_signs_from_balances(statement: Statement, *, is_card: bool) -> None:
    """A balance may be what is held or what is owed, so the amounts' words must not speak against the guess."""
    if statement.choices.signs:
        return
    wordings = [(one.amount, tuple(filter(None, (one.payee, one.notes)))) for one in statement.entries]
    plus, minus = (_Side.of([parts for amount, parts in wordings if sign * amount > 0]) for sign in (1, -1))
    if _shown_by_kinds(plus, minus, is_card) is Signs.AS_WRITTEN:
        return
    if plus.count > minus.count if is_card else _looks_like_a_card(plus, minus, is_card=False):
        raise signs_question(message("nothing shows whether the balance is money that is held or owed"))


def signs_question(cause: Message) -> Ambiguous:
    return Ambiguous(
        message("The signs are ambiguous: {cause}.", cause=cause), "signs", [Signs.REVERSED, Signs.AS_WRITTEN]
    )


def _shown_by_history(statement: Statement, entries: Sequence[Entry]) -> Signs | None:
    """By amounts that the account already has on the same days. One alone may be a purchase and its refund."""
    same, opposite = (
        {one.amount for one in entries if one.amount and (one.date, sign * one.amount) in statement.choices.history}
        for sign in (1, -1)
    )
    if same and not opposite:
        return Signs.AS_WRITTEN
    return Signs.REVERSED if not same and len(opposite) > 1 else None


def _shown_by_kinds(plus: _Side, minus: _Side, is_card: bool) -> Signs | None:
    incomes = plus.incomes if 2 * plus.incomes >= plus.texts else 0
    as_written = incomes + (plus.payments if is_card else plus.repayments) + minus.purchases
    if as_written > plus.purchases + minus.refunds + (minus.repayments if is_card else 0):
        return Signs.AS_WRITTEN
    # A seller's wallet has purchases as plus and refunds as minus too, so something must show that this is a card.
    is_repaid = minus.repayments > minus.refunds or (is_card and minus.payments)
    return Signs.REVERSED if is_repaid and not as_written and 2 * plus.purchases > max(plus.texts, 2) else None


def _looks_like_a_card(plus: _Side, minus: _Side, is_card: bool) -> bool:
    if not minus.count:
        return False
    if is_card and (2 * plus.count >= minus.count or 2 * minus.payments >= minus.texts):
        return True
    if 2 * minus.refunds > minus.texts or (plus.count and 3 * minus.refunds >= minus.texts):
        return True
    if 2 * plus.purchases > plus.texts and not minus.purchases:
        return True
    is_income = 2 * plus.incomes >= plus.texts
    return not is_income and minus.repayments > (0 if plus.count >= minus.count else minus.texts / 2)


def _ask_or_warn(statement: Statement, cause: Message, *, must_ask: bool) -> None:
    if must_ask:
        raise signs_question(cause)
    statement.warn(_MOSTLY_IN)
