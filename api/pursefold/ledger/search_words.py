"""The words of a search, and where each may be found."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import func, or_, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.domain.errors import InvalidInput
from pursefold.domain.money import Currency
from pursefold.domain.text import name_key
from pursefold.domain.typed_amounts import read_amount
from pursefold.ledger.amounts import BUDGET_AMOUNT
from pursefold.store.sql import Condition, contains_text
from pursefold.store.tables.base import NamedRow
from pursefold.store.tables.ledger import Account, Category, Line, Payee, Tag, Tagging, Transaction

MOST_WORDS = 8
_MOST_IDS_LISTED = 100


class Word(NamedTuple):
    text: str
    key: str  # as names are compared


def search_words(search: str) -> list[Word]:
    words = [Word(text, name_key(text) or text) for text in dict.fromkeys(search.split())]
    if len(words) > MOST_WORDS:
        raise InvalidInput("A search has at most {most_words} words.", most_words=MOST_WORDS)
    return words


def word_conditions(context: Context, word: Word) -> tuple[list[Condition], list[Condition]]:
    """The ways in which a transaction can hold the word, and those in which a line can."""
    tagged = select(col(Tagging.transaction_id)).where(context.owns(Tagging))
    tags = _named(context, Tagging.tag_id, Tag, word.key.removeprefix("#"))

    def in_own_fields(model: type[Transaction | Line]) -> Iterator[Condition]:
        yield from _named(context, model.payee_id, Payee, word.key)
        yield contains_text(context.connection, col(model.notes), word.text)
        if amounts := list(_of_that_amount(context, model, word.text)):
            yield or_(*amounts)

    return (
        [*in_own_fields(Transaction), *(col(Transaction.id).in_(tagged.where(one)) for one in tags)],
        [*in_own_fields(Line), *_named(context, Line.category_id, Category, word.key)],
    )


def _named(context: Context, column: Any, model: type[NamedRow], key: str) -> Iterator[Condition]:
    """That the column refers to something with `key` in its name, if any has. Given ids, a planner uses an index."""
    ids = [one.id for one in context.by_id(model).values() if key in one.key]
    if len(ids) > _MOST_IDS_LISTED:
        has_it = col(model.key).contains(key, autoescape=True)
        yield col(column).in_(select(col(model.id)).where(context.owns(model), has_it))
    elif ids:
        yield col(column).in_(ids)


def _of_that_amount(context: Context, model: type[Transaction | Line], text: str) -> Iterator[Condition]:
    """In the transaction's own currency, or in the budget's."""
    if not (foreign := context.foreign_accounts):
        yield from (func.abs(model.amount).between(*size) for size in sorted(set(_sizes(context.currency, text))))
    elif model is Line:
        yield from (func.abs(BUDGET_AMOUNT).between(*size) for size in sorted(set(_sizes(context.currency, text))))
    else:
        for currency in dict.fromkeys([context.currency, *foreign.values()]):
            in_it = col(Transaction.account_id).in_(
                [id_ for id_ in context.by_id(Account) if context.currency_of(id_) == currency]
            )
            yield from (in_it & func.abs(model.amount).between(*size) for size in sorted(set(_sizes(currency, text))))


def _sizes(currency: Currency, text: str) -> Iterator[tuple[int, int]]:
    """With either decimal mark, and either sign. A whole number finds any decimals after it."""
    decimals = 10**currency.exponent - 1 if text.lstrip("-").isdecimal() else 0
    for decimal_mark in ".,":
        with suppress(InvalidInput):
            size = abs(read_amount(text, currency, decimal_mark))
            yield size, size + decimals
