"""The ways in which a printed statement may tell whether money came or went, the likeliest first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import ColumnRole
from pursefold.formats.statements.pdf.layout import Transaction
from pursefold.formats.statements.values import AmountReader
from pursefold.formats.tables.amounts import Written, written_amount

_SIDES = {ColumnRole.OUT: -1, ColumnRole.IN: 1}
_MOST_BETWEEN_BALANCES = 8
_POINTS_BETWEEN_COLUMNS = 25


class Signed(NamedTuple):
    amounts: list[int]
    is_stated: bool  # by words or columns. Bare signs could be either way round.
    needs_proof: bool = False
    unsure: int | None = None  # the place of an amount that could go either way
    by_balance: bool = False


def signings(
    transactions: Sequence[Transaction],
    read: AmountReader,
    balances: Sequence[int | None],
    openings: Sequence[int],
    is_card: bool,
) -> Iterator[Signed]:
    figures = [list(one.amounts.items())[-1] for one in transactions]
    values = [read(piece.text) for _, piece in figures]
    marks = [written_amount(piece.text) or Written("", 0) for _, piece in figures]
    if all(role in _SIDES for role, _ in figures):
        yield Signed(_by_columns(transactions, read), True)
        return
    said = [
        mark.sign if mark.in_words else one.direction or _SIDES.get(role)
        for one, mark, (role, _) in zip(transactions, marks, figures, strict=True)
    ]
    bare = {mark.sign for mark, direction in zip(marks, said, strict=True) if not direction}
    if bare == {0, 1} and not any(said):
        said = [mark.sign or None for mark in marks]
    directions = set(filter(None, said))
    if all(said) or (len(directions) == 1 and -1 not in bare):
        # Where only one direction is ever marked, what has no mark goes the other way.
        yield Signed([abs(value) * (way or -sum(directions)) for value, way in zip(values, said, strict=True)], True)
    sections = [_direction_under(one.title, is_card) for one in transactions]
    if set(sections) == {-1, 1}:
        yield Signed(_by_sections(transactions, values, sections), True)
    if min(values) >= 0:
        yield from _by_balances(values, balances, openings, -1 if is_card else 1)
    yield Signed(values, False)
    edges = [piece.right for _, piece in figures]
    if min(values) >= 0 and max(edges) - min(edges) > _POINTS_BETWEEN_COLUMNS:  # Two columns that nothing names.
        middle = (max(edges) + min(edges)) / 2
        yield Signed([one if edge > middle else -one for one, edge in zip(values, edges, strict=True)], False, True)


def _by_columns(transactions: Sequence[Transaction], read: AmountReader) -> list[int]:
    """A bank writes all of a column with a minus or all without. The odd one out is a reversal."""
    cells = [{role: read(piece.text) for role, piece in one.amounts.items() if role in _SIDES} for one in transactions]
    factors = {role: way * _usual_sign([one[role] for one in cells if role in one]) for role, way in _SIDES.items()}
    return [sum(factors[role] * value for role, value in one.items()) for one in cells]


def _by_sections(transactions: Sequence[Transaction], values: Sequence[int], sections: Sequence[int]) -> list[int]:
    under = defaultdict(list)
    for one, value in zip(transactions, values, strict=True):
        under[one.title].append(value)
    usual = {title: _usual_sign(found) for title, found in under.items()}
    return [value * way * usual[one.title] for one, value, way in zip(transactions, values, sections, strict=True)]


def _direction_under(title: str, is_card: bool) -> int:
    comes, goes, pays = (vocabulary.has_phrase(kind, title) for kind in ("section_in", "section_out", "payments"))
    if comes or goes:
        return comes - goes
    return (1 if is_card else -1) if pays else 0


def _by_balances(
    sizes: Sequence[int], balances: Sequence[int | None], openings: Sequence[int], sign: int
) -> Iterator[Signed]:
    for step, oldest in ((1, 0), (-1, len(sizes) - 1)):
        first = balances[oldest]
        guesses = [first + way * sizes[oldest] for way in (1, -1)] if first is not None and not openings else []
        for opening in [*openings[:3], 0, *guesses]:
            if moved := _by_balance(sizes[::step], balances[::step], opening):
                unsure = oldest if opening and opening in guesses else None
                yield Signed([sign * amount for amount in moved[::step]], False, True, unsure, True)


def _by_balance(sizes: Sequence[int], balances: Sequence[int | None], opening: int) -> list[int] | None:
    """None unless just one choice of signs leads from each balance to the next."""
    signed: list[int] = []
    for end, balance in enumerate(balances, 1):
        if balance is None:
            continue
        between = sizes[len(signed) : end]
        if len(between) > _MOST_BETWEEN_BALANCES:
            return None
        choices = product(*({size, -size} for size in between))
        fitting = [one for one in choices if sum(one) == balance - opening]
        if len({tuple(sorted(one)) for one in fitting}) != 1:
            return None
        signed += min(fitting)
        opening = balance
    return signed if len(signed) == len(sizes) else None


def _usual_sign(amounts: Sequence[int]) -> int:
    return -1 if sum(amount < 0 for amount in amounts) > sum(amount > 0 for amount in amounts) else 1
