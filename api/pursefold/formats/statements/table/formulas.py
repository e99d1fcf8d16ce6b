"""Which columns make a row's amount. The headers propose, and a running balance, where there is one, decides."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from pursefold.domain.money import Currency
from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import ColumnRole
from pursefold.formats.statements.table.columns import Chosen
from pursefold.formats.statements.table.layout import MONEY_KINDS, Column, Table, is_set
from pursefold.formats.tables.amounts import is_amount, written_amount
from pursefold.formats.tables.currencies import meant_by, sign_in_heading
from pursefold.formats.tables.rows import Number

_MOST_TRIED = 5
_NOT_MONEY_IN = re.compile(r"amount\W+in(\s+[^\s(\[]|[a-z]{1,2}\b)|credit card", re.IGNORECASE)
_FIGURE = re.compile(r"[^\d\s]")


@dataclass(frozen=True)
class Formula:
    """Either `amount`, or `out` and `into`."""

    amount: Column | None = None
    out: Column | None = None
    into: Column | None = None
    sign: Column | None = None
    fee: Column | None = None

    @property
    def columns(self) -> list[Column]:
        return list(filter(None, (self.amount, self.out, self.into)))

    @property
    def roles(self) -> dict[ColumnRole, Column]:
        roles = (ColumnRole.AMOUNT, ColumnRole.OUT, ColumnRole.IN, ColumnRole.SIGN, ColumnRole.FEE)
        columns = (self.amount, self.out, self.into, self.sign, self.fee)
        return {role: column for role, column in zip(roles, columns, strict=True) if column}

    @property
    def as_option(self) -> str:
        return ",".join(f"{role}={column.place + 1}" for role, column in self.roles.items() if column in self.columns)


@dataclass(frozen=True)
class Candidates:
    likely: list[Formula]  # More than one means that the headers do not settle it.
    possible: list[Formula]  # These need a balance to speak for them.
    balances: list[Column]
    named_balance: Column | None
    fee: Column | None


def candidates(table: Table, chosen: Chosen, date: Column, currency: Currency) -> Candidates:
    free = [one for one in table.columns if one is not date and one not in chosen.values()]
    free = [one for one in free if one.holds_amounts or not one.sample or _is_damaged_side(one, free)]
    by_role: dict[ColumnRole | None, list[Column]] = {}
    for column in free:
        by_role.setdefault(_role_named(column), []).append(column)
    # Whole numbers under "Into account" are money if they fill the other side's gaps.
    if ColumnRole.AMOUNT not in by_role:
        for column in by_role.get(None, []):
            if (side := _side_named(column)) and _has_other_side(column, free):
                by_role.setdefault(side, []).append(column)
    unnamed = [one for one in by_role.get(None, ()) if _could_be_money(one, currency)]
    unnamed = [one for one in unnamed if one.holds_money] or unnamed
    unnamed = (unnamed or [one for one in by_role.get(None, ()) if one.sample and not one.kinds])[:_MOST_TRIED]
    amounts, balances, fees = (
        [one for one in by_role.get(role, ()) if one.sample]
        for role in (ColumnRole.AMOUNT, ColumnRole.BALANCE, ColumnRole.FEE)
    )
    sides = [*by_role.get(ColumnRole.OUT, ()), *by_role.get(ColumnRole.IN, ())]
    if any(one.holds_money for one in (*amounts, *sides)):
        amounts = [one for one in amounts if one.holds_money]
    outs, ins = (
        sorted(by_role.get(role, ()), key=lambda one: (_rank(one, currency), not one.sample))
        for role in (ColumnRole.OUT, ColumnRole.IN)
    )

    if chosen.get(ColumnRole.AMOUNT) or chosen.get(ColumnRole.OUT) or chosen.get(ColumnRole.IN):
        amount = chosen.get(ColumnRole.AMOUNT)
        out, into = chosen.get(ColumnRole.OUT, next(iter(outs), None)), chosen.get(ColumnRole.IN, next(iter(ins), None))
        likely, possible = [Formula(amount) if amount else Formula(None, out, into)], []
    else:
        guesses = list(_guesses(unnamed))
        likely = (
            [Formula(None, outs[0], ins[0])]
            if outs and ins and _sides_suffice(outs[0], ins[0], amounts, date, currency)
            else _named(amounts, outs, ins, unnamed, currency) or _plainest(guesses)
        )
        possible = [*(Formula(one) for one in amounts[:_MOST_TRIED]), *guesses]
    sign = chosen.get(ColumnRole.SIGN, _sign_column(table, chosen))
    fee = chosen.get(ColumnRole.FEE, next(iter(fees), None))
    likely, possible = (
        [replace(one, sign=sign if one.amount else None, fee=chosen.get(ColumnRole.FEE)) for one in some]
        for some in (likely, possible)
    )
    named_balance = chosen.get(ColumnRole.BALANCE, next(iter(balances), None))
    tried = list(filter(None, [named_balance])) if ColumnRole.BALANCE in chosen else (balances or unnamed)[:_MOST_TRIED]
    return Candidates(likely, possible, tried, named_balance, fee)


def _role_named(column: Column) -> ColumnRole | None:
    kinds = column.kinds
    if "balance" in kinds:
        return ColumnRole.BALANCE
    if "no_money" in kinds and "amount" not in kinds:
        return None
    if "fee" in kinds and not re.search(r"\b(incl|inkl|after|with)", column.header, re.IGNORECASE):
        return ColumnRole.FEE
    may_be_a_number = "number" in kinds and column.sample and not any(map(_FIGURE.search, column.sample))
    if not may_be_a_number and (side := _side_named(column)):
        return side
    return ColumnRole.AMOUNT if kinds & {"amount", "net", "billed"} or {"in", "out"} <= kinds else None


def _side_named(column: Column) -> ColumnRole | None:
    # "Amount in EUR" is not money in, and "Credit card number" no money at all.
    is_in = "in" in column.kinds and "in" in vocabulary.header_kinds(_NOT_MONEY_IN.sub(" ", column.header))
    return None if ("out" in column.kinds) == is_in else ColumnRole.IN if is_in else ColumnRole.OUT


def _has_other_side(column: Column, others: Sequence[Column]) -> bool:
    side = _side_named(column)
    return side is not None and any(
        _side_named(other) not in (None, side) and other.holds_amounts and _take_turns(column, other)
        for other in others
    )


def _is_damaged_side(column: Column, others: Sequence[Column]) -> bool:
    """Money out or in that cannot be read must be refused, not passed over in favour of the other side."""
    return _role_named(column) in (ColumnRole.OUT, ColumnRole.IN) and _has_other_side(column, others)


def _sides_suffice(out: Column, into: Column, amounts: list[Column], date: Column, currency: Currency) -> bool:
    """Undated rows do not count: they list the parts of a batch, in a column of their own."""
    if not amounts or not (out.sample or into.sample):
        return bool(out.sample or into.sample)
    if not (out.holds_money or into.holds_money):
        return False
    amount = min(amounts, key=lambda one: _rank(one, currency))
    if _rank(amount, currency) < min(_rank(out, currency), _rank(into, currency)) and _has_minus(amount):
        return False  # It alone is surely in the account's currency.
    rows = zip(date.cells, amount.cells, out.cells, into.cells, strict=True)
    return all(any(sides) for day, size, *sides in rows if day and size)


def _rank(column: Column, currency: Currency) -> tuple[bool, ...]:
    """The lowest is the amount in the account's own currency."""
    named = meant_by(sign_in_heading(column.header))
    is_foreign = bool(column.kinds & {"foreign", "no_money"})
    return is_foreign, bool(named) and currency.code not in named, not column.kinds & {"net", "billed"}, not named


def _named(
    amounts: list[Column], outs: list[Column], ins: list[Column], unnamed: list[Column], currency: Currency
) -> list[Formula]:
    if amounts:
        best = [one for one in amounts if _rank(one, currency) == min(_rank(other, currency) for other in amounts)]
        filled = {one: sum(map(is_set, one.cells)) for one in best}
        if len(best) == 2 and _take_turns(*best):
            return [Formula(None, *pair) for pair in permutations(best)]
        if len(best) == 1 and (other := next((one for one in unnamed if _may_be_other_side(best[0], one)), None)):
            return [Formula(None, best[0], other), Formula(None, other, best[0]), Formula(best[0])]
        distinct = {tuple(one.cells): one for one in reversed(best) if filled[one] == max(filled.values())}
        return [Formula(one) for one in reversed(distinct.values())][:_MOST_TRIED]
    sides = [one for one in (*outs, *ins) if one.sample]
    if len(sides) > 1:
        if ("payment" in sides[0].kinds) != ("payment" in sides[1].kinds) and not ins:
            return [Formula(None, *sorted(sides[:2], key=lambda one: "payment" in one.kinds))]
        return [Formula(None, *pair) for pair in permutations(sides[:2])]
    for side in sides:
        other = next((one for one in unnamed if _take_turns(side, one)), None)
        if other is None and _has_minus(side):
            return [Formula(side)]
        return [Formula(None, side, other) if side in outs else Formula(None, other, side)]
    return []


def _guesses(unnamed: Sequence[Column]) -> Iterator[Formula]:
    yield from (Formula(column) for column in unnamed)
    for out, into in permutations(unnamed, 2):
        if _take_turns(out, into) and (_has_minus(out) or not _has_minus(into)):
            yield Formula(None, out, into)


def _plainest(guesses: list[Formula]) -> list[Formula]:
    return [one for one in guesses if not one.amount] or guesses


def _sign_column(table: Table, chosen: Chosen) -> Column | None:
    """One whose words mean money in and money out. Only a header can make a lone letter count."""
    ranked = []
    for column in table.columns:
        cells = [row.cell(column.place) for row in table.body]  # with the dashes, which mean something here
        values = set(cells) - {""}
        is_only_text = "description" in column.kinds and sum("description" in one.kinds for one in table.columns) == 1
        if column in chosen.values() or not values or len(values) > 30 or "status" in column.kinds or is_only_text:
            continue
        known = {value: direction for value in values if (direction := vocabulary.direction_of(value))}
        share = sum(cell in known for cell in cells) / sum(map(bool, cells))
        is_named = bool(column.kinds & {"sign", *MONEY_KINDS})
        speaks = len(set(known.values())) == 2 or any(len(value) > 1 for value in known)
        if share > 0.5 and (speaks or (is_named and values != {"-"})):
            ranked.append((-share, not is_named, column.place))
    return table.columns[min(ranked)[-1]] if ranked else None


def _could_be_money(column: Column, currency: Currency) -> bool:
    """An account's or a cheque's number has no sign and no decimals."""
    if column.kinds & {"number", "no_money", "foreign", "id"}:
        return False
    has_figures = any(_FIGURE.search(cell) and is_amount(cell) for cell in column.sample)
    return has_figures or any(
        (currency.exponent == 0 or isinstance(cell, Number)) and len(cell) < 10 for cell in column.sample
    )


def _take_turns(one: Column, other: Column) -> bool:
    both = sum(is_set(a) and is_set(b) for a, b in zip(one.cells, other.cells, strict=True))
    return both <= (len(one.cells) > 3)  # A row of totals has both.


def _may_be_other_side(amount: Column, other: Column) -> bool:
    """Where all of a column's amounts go one way, one that fills its gaps may hold those that go the other."""
    signs = {written.sign for cell in amount.sample if (written := written_amount(cell))}
    fills_a_gap = any(cell and not own for own, cell in zip(amount.cells, other.cells, strict=True))
    return len(signs) == 1 and fills_a_gap and _take_turns(amount, other)


def _has_minus(column: Column) -> bool:
    return any((written := written_amount(cell)) and written.sign < 0 for cell in column.sample)
