"""Looking up credit cards and the debt that they carry."""

from collections.abc import Mapping, Sequence

from pursefold.core.context import Context
from pursefold.store.tables.cards import Card
from pursefold.store.tables.ledger import Line


def cards_of(context: Context) -> Mapping[str, Card]:
    """By their accounts' ids."""
    return context.derived(Card, [Card], lambda: {card.account_id: card for card in context.having(Card)})


def debt_envelopes(context: Context) -> Mapping[str, str]:
    """From a card's account to the category that carries its debt."""
    cards = cards_of(context).items()
    return context.derived(
        "debt envelopes", [Card], lambda: {id_: card.debt_category_id for id_, card in cards if card.debt_category_id}
    )


def debt_line(context: Context, account_id: str, starting_lines: Sequence[Line]) -> Line | None:
    """The starting balance of a card that carries debt has two lines: one for To Budget, and then this one."""
    if len(starting_lines) != 2:
        return None
    last = max(starting_lines, key=lambda line: line.position)
    return last if last.category_id and last.category_id == debt_envelopes(context).get(account_id) else None


def due_day_of(context: Context, account_id: str) -> int | None:
    card = cards_of(context).get(account_id)
    return card.due_day if card else None
