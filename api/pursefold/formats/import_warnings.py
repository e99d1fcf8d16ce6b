"""What an import altered or left out, counted by kind, with the first few examples of each."""

import datetime as dt
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from enum import Enum

from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Message, message, verbatim
from pursefold.domain.months import Month

# Tells where in a file something is. It is called only at a fault, since most of a file has none.
Place = Callable[[], Message]

_EXAMPLES_KEPT = 5
_EXAMPLE_CHARACTERS = 200


class WarningKind(Enum):
    """Subclassed by each step of an import. A member's name is its code, and its value is the message for the user."""


class Warnings:
    def __init__(self) -> None:
        self._counts: Counter[WarningKind] = Counter()
        self._examples: defaultdict[WarningKind, list[Message]] = defaultdict(list)

    def add(
        self, kind: WarningKind, example: Message | None = None, count: int = 1, most_examples: int = _EXAMPLES_KEPT
    ) -> None:
        self._counts[kind] += count
        examples = self._examples[kind]
        if example and len(examples) < most_examples:
            shown = (
                example if len(example) <= _EXAMPLE_CHARACTERS else verbatim(example[: _EXAMPLE_CHARACTERS - 1] + "…")
            )
            if shown not in examples:
                examples.append(shown)

    def __contains__(self, kind: WarningKind) -> bool:
        return self._counts[kind] > 0

    def __iter__(self) -> Iterator[tuple[WarningKind, int, list[Message]]]:
        return ((kind, count, self._examples[kind]) for kind, count in self._counts.items() if count)


def named(name: str) -> Message:
    return message("{name:q}", name=name)


def dated(day: dt.date, account: str | None = None) -> Message:
    return message("{day} in {account:q}", day=day, account=account) if account else message("{day}", day=day)


def in_month(name: str, month: Month) -> Message:
    return message("{name:q} in {month:month}", name=name, month=month)


def amount_on(amount: Decimal, day: dt.date | Message, account: str) -> Message:
    return message("{amount} on {day} in {account:q}", amount=amount, day=day, account=account)


def transaction_of(day: dt.date, account: str) -> Message:
    return message("a transaction of {day} in {account:q}", day=day, account=account)


def scheduled_for(day: dt.date) -> Message:
    return message("a transaction scheduled for {day}", day=day)


def budget_for(month: Month) -> Message:
    return message("the budget for {month:month}", month=month)


def nothing_imported(where: Message, fault: Message) -> InvalidInput:
    return InvalidInput("Nothing was imported, because of {where}. {fault}", where=where, fault=fault)
