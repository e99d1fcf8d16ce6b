"""The words of a search, and where each may be found."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Select, func, or_, select
from sqlmodel import col

from pursefold.core.context import Context
from pursefold.domain.errors import InvalidInput
from pursefold.domain.text import name_key
from pursefold.domain.typed_amounts import read_amount
from pursefold.store.sql import Condition, contains_text
from pursefold.store.tables.base import NamedRow
from pursefold.store.tables.ledger import Category, Line, Payee, Tag, Tagging, Transaction

MOST_WORDS = 8


class Word(NamedTuple):
    text: str
    key: str  # as names are compared


def search_words(search: str) -> list[Word]:
    words = [Word(text, name_key(text) or text) for text in dict.fromkeys(search.split())]
    if len(words) > MOST_WORDS:
        raise InvalidInput("A search has at most {most_words} words.", most_words=MOST_WORDS)
    return words


def word_conditions(context: Context, word: Word) -> tuple[Condition, Condition]:
    """That a transaction holds the word, and that a line does."""
    tagged = select(col(Tagging.transaction_id)).where(
        context.owns(Tagging), col(Tagging.tag_id).in_(_named(context, Tag, word.key.removeprefix("#")))
    )
    sizes = set(_sizes(context, word.text))

    def in_own_fields(model: type[Transaction | Line]) -> Iterator[Condition]:
        yield col(model.payee_id).in_(_named(context, Payee, word.key))
        yield contains_text(context.connection, col(model.notes), word.text)
        yield from (func.abs(model.amount).between(*size) for size in sorted(sizes))

    return (
        or_(*in_own_fields(Transaction), col(Transaction.id).in_(tagged)),
        or_(*in_own_fields(Line), col(Line.category_id).in_(_named(context, Category, word.key))),
    )


def _named(context: Context, model: type[NamedRow], key: str) -> Select[Any]:
    return select(col(model.id)).where(context.owns(model), col(model.key).contains(key, autoescape=True))


def _sizes(context: Context, text: str) -> Iterator[tuple[int, int]]:
    """With either decimal mark, and either sign. A whole number finds any decimals after it."""
    decimals = 10**context.currency.exponent - 1 if text.lstrip("-").isdecimal() else 0
    for decimal_mark in ".,":
        with suppress(InvalidInput):
            size = abs(read_amount(text, context.currency, decimal_mark))
            yield size, size + decimals
