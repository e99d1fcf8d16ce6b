"""Reading a table as a statement."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from babel.numbers import is_currency

from pursefold.domain.errors import InvalidInput
from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements.model import (
    BadValue,
    Balance,
    ColumnRole,
    Entry,
    Statement,
    lines_named,
    shown,
)
from pursefold.formats.statements.table import running
from pursefold.formats.statements.table.columns import Words, chosen_columns, date_column, word_columns
from pursefold.formats.statements.table.directions import Amounts, question_signs
from pursefold.formats.statements.table.formulas import Candidates, Formula, candidates, currency_named
from pursefold.formats.statements.table.layout import MONEY_KINDS, Column, Table
from pursefold.formats.statements.table.sorting import SortedRows, overlong_rows
from pursefold.formats.statements.values import AmountReader, amount_reader, amounts_with, date_reader, if_readable
from pursefold.formats.tables.amounts import currencies_in, decimal_marks

_ROWS_TRIED = 200
_ALL_CURRENCIES = "all"
_DATE_IN_TEXT = re.compile(r"\b\d\d?[/-]\d\d?[/-]\d{2,4}\b")


def read_table(table: Table, statement: Statement) -> None:
    if table.body:
        _Reading(_in_one_currency(table, statement), statement).read()


def _in_one_currency(table: Table, statement: Statement) -> Table:
    """An account that holds several currencies lists them all in one file, and they cannot be added up."""
    coded = [one for one in table.columns if one.sample and all(len(c) == 3 and is_currency(c) for c in one.sample)]
    coded = [one for one in coded if "foreign" not in one.kinds and 2 * one.cells.count("") < len(one.cells)]
    codes = [set(column.cells) - {""} for column in coded]
    if (
        not coded
        or {statement.currency.code} in codes
        or any("foreign" in one.kinds or currency_named(one) for one in table.columns)
    ):
        return table
    if len(codes[0]) == 1:
        statement.expect_currency(coded[0].sample[0])
        return table
    rows = defaultdict(list)
    for row, code in zip(table.body, coded[0].cells, strict=True):
        for part in [code] if code else codes[0]:
            rows[part].append(row)
    body = statement.choose_part(
        {**dict(sorted(rows.items())), _ALL_CURRENCIES: table.body}, "sets of rows by currency"
    )
    statement.expect_currency(None if statement.part == _ALL_CURRENCIES else statement.part)
    return replace(table, body=body)


def _in_other_currencies(statement: Statement, formula: Formula, places: Sequence[int], figures: list[str]) -> set[int]:
    """The places of those rows, where the amounts themselves name more than one currency."""
    codes = currencies_in(figures)
    if len(codes) < 2:
        statement.expect_currency(next(iter(codes), None))
        return set()
    own = {statement.currency.code}
    return {place for place in places if currencies_in(column.cells[place] for column in formula.columns) - own}


class _Reading:
    def __init__(self, table: Table, statement: Statement) -> None:
        self.table, self.statement = table, statement
        statement.headers = [column.header for column in table.columns]
        statement.first_cells = [next(iter(column.sample), "") for column in table.columns]
        self.chosen = chosen_columns(statement, table)
        self.date = date_column(statement, table, self.chosen)
        statement.columns[ColumnRole.DATE] = self.date.place

    def read(self) -> None:
        table, statement = self.table, self.statement
        found = candidates(table, self.chosen, self.date, statement.currency)
        if not found.likely:
            raise InvalidInput('No column holds amounts. If one does, name it in columns, as in "amount=3".')
        formula, balance = self._choose(found)
        words = word_columns(table, self.chosen, [self.date, balance, found.fee, *formula.roles.values()])
        self._report(formula, balance, words)
        rows = SortedRows(table, self.date, formula.columns, words)
        rows.sort(statement)
        if not rows.transactions:
            return
        places = rows.transactions
        figures = [cell for column in formula.columns for place in places if (cell := column.cells[place])]
        read = amount_reader(statement, figures, balance.cells if balance else ())
        amounts = Amounts(table, formula, places, read)
        foreign = _in_other_currencies(statement, formula, places, figures)
        entries = self._entries(places, amounts, formula, words, rows.wrapped, foreign)
        statement.entries = list(entries.values())
        if not statement.unreadable:
            stated = {kind: self._stated(place, amounts, balance, read) for kind, place in rows.balances}
            steps = [
                (one.amount, if_readable(read, balance.cells[place]) if balance else None)
                for place, one in entries.items()
            ]
            # Two columns with no header may be a card's, whose balance is what is owed.
            is_guessed = not formula.amount and not any(
                one.kinds or one in self.chosen.values() for one in formula.columns
            )
            self._settle(
                list(entries.values()), steps, amounts.is_stated and not is_guessed, figures, stated.get("opening")
            )
            opening, closing = stated.get("opening"), stated.get("closing")
            if (
                opening is not None
                and closing is not None
                and [kind for kind, _ in rows.balances].count("opening") == 1
            ):
                statement.check_total(opening, statement.entries, closing)
        if found.fee and not formula.fee and any(if_readable(read, cell) for cell in found.fee.cells):
            self._warn_of_fees(found.fee)

    def _choose(self, found: Candidates) -> tuple[Formula, Column | None]:
        proven = list(self._proven(found))
        if proven:
            most = max(score for score, _, _ in proven)
            formula, balance = next((formula, balance) for score, formula, balance in proven if score == most)
            named = found.likely[0].columns[0]
            if named.kinds & MONEY_KINDS and all(one.columns != formula.columns for one in found.likely):
                self.statement.warn(
                    f"The amounts are those under {shown(formula.columns[0].name)}, since the balance follows them "
                    f"and not those under {shown(named.name)}."
                )
            return formula, balance
        if len(found.likely) > 1:
            cause = "The columns are ambiguous: no header or balance tells which holds money out and which money in."
            if found.likely[0].amount:
                cause = "The columns are ambiguous: no header or balance tells which holds the amounts."
            raise Ambiguous(cause, "columns", [formula.as_option for formula in found.likely])
        return found.likely[0], found.named_balance

    def _proven(self, found: Candidates) -> Iterator[tuple[tuple[int, bool], Formula, Column]]:
        """The formulas that a balance bears out, the likeliest first."""
        places = [place for place, day in enumerate(self.date.cells[:_ROWS_TRIED]) if day]
        formulas = list(dict.fromkeys([*found.likely, *found.possible]))
        if found.fee and ColumnRole.FEE not in self.chosen:
            formulas += [replace(formula, fee=found.fee) for formula in formulas]
        for formula in formulas:
            for balance in (one for one in found.balances if one not in formula.columns):
                cells = [cell for column in (balance, *formula.columns) for cell in column.sample]
                mark = self.statement.choices.decimal_mark or decimal_marks(cells, self.statement.currency.exponent)[0]
                read = amounts_with(mark, self.statement.currency)
                amounts, steps = Amounts(self.table, formula, places, read), []
                for place in places:
                    with suppress(BadValue):
                        steps.append((amounts.at(place), if_readable(read, balance.cells[place])))
                fit = running.best_fit(steps)
                agreeing = fit.agreeing if fit.is_proof else 0
                if formula.amount and not amounts.is_stated:
                    agreeing = max(agreeing, _moves_explained(steps))
                if agreeing:
                    # Headers are believed about which column is which, since a card's balance runs the other way.
                    yield (agreeing, fit.sign > 0 or found.likely == [replace(formula, fee=None)]), formula, balance

    def _entries(
        self,
        places: Sequence[int],
        amounts: Amounts,
        formula: Formula,
        words: Words,
        wrapped: dict[int, list[str]],
        foreign: set[int],
    ) -> dict[int, Entry]:
        date_of = date_reader(self.statement, (self.date.cells[place] for place in places), self._other_dates())
        torn = overlong_rows(self.table, places, formula.columns)
        entries = {}
        for place in places:
            line = self.table.body[place].line
            try:
                if place in torn:
                    raise BadValue("it has too many cells: a value that holds the separator needs quotes")
                if place in foreign:
                    raise BadValue("its amount is in another currency than the budget's, and nothing is converted")
                day, amount = date_of(self.date.cells[place]), amounts.at(place)
            except BadValue as fault:
                self.statement.cannot_read(line, str(fault))
                continue
            payee, notes = words.of_row(place, amount < 0)
            if place in wrapped:
                notes = " ".join(filter(None, [notes, *wrapped[place]])) or None
            entries[place] = Entry(
                line, day, amount, payee, notes, (words.id.cells[place] or None) if words.id else None
            )
        return entries

    def _other_dates(self) -> Iterator[str]:
        for column in self.table.columns:
            if column.holds_dates:
                yield from column.cells
        for row in self.table.above:
            yield from _DATE_IN_TEXT.findall(" ".join(row.cells))

    def _settle(
        self, entries: list[Entry], steps: list[running.Step], is_stated: bool, figures: list[str], opening: int | None
    ) -> None:
        """Decide the signs where only a balance can, and check the rows against it."""
        statement = self.statement
        if not is_stated and all(amount >= 0 for amount, _ in steps) and _moves_explained(steps):
            entries = self._signed_by_balance(entries, steps, opening)
            steps = [(entry.amount, balance) for entry, (_, balance) in zip(entries, steps, strict=True)]
        fit = running.best_fit(steps)
        if not is_stated and not statement.choices.signs:
            question_signs(statement, self.table, entries, figures, follows_balance=fit.is_proof and fit.sign > 0)
        statement.entries = entries
        statement.balances_checked = bool(fit.agreeing or fit.differing)
        unbalanced = [entry.line for entry, (_, balance) in zip(entries, steps, strict=True) if balance is None]
        newest = (entries if fit.newest_first else entries[::-1])[: len(unbalanced)]
        if fit.agreeing and unbalanced and set(unbalanced) == {entry.line for entry in newest}:
            statement.warn(
                f"Only the newest rows have no balance, so they may not be booked: {lines_named(unbalanced)}."
            )
        if fit.differing:
            lines = sorted(entries[place].line for place in fit.differing)
            statement.warn(
                f"The balance does not follow from the amounts at {lines_named(lines)}. Rows may be missing."
            )
        elif fit.agreeing and (last := steps[0 if fit.newest_first else -1][1]) is not None:
            statement.closing = Balance(entries[0 if fit.newest_first else -1].date, fit.sign * last)

    def _signed_by_balance(self, entries: list[Entry], steps: list[running.Step], opening: int | None) -> list[Entry]:
        runs_back = entries[0].date > entries[-1].date
        orders = [running.directions_shown(steps, newest_first, opening) for newest_first in (runs_back, not runs_back)]
        directions = min(orders, key=lambda found: found.count(None))
        if -1 not in directions or (1 not in directions and None in directions and self.statement.choices.signs):
            return entries
        signed = []
        for entry, (amount, balance), direction in zip(entries, steps, directions, strict=True):
            if direction is None and amount not in (0, balance):
                if 1 not in directions:
                    return entries  # The balance only falls, and what is left open is asked of the whole file.
                self.statement.cannot_read(
                    entry.line, "neither a sign nor the balance tells whether its money came or went"
                )
            signed.append(entry._replace(amount=amount * (direction or 1)))
        return signed

    def _stated(self, place: int, amounts: Amounts, balance: Column | None, read: AmountReader) -> int | None:
        """The figure in a row that names a balance."""
        if balance and balance.cells[place]:
            return if_readable(read, balance.cells[place])
        with suppress(BadValue):
            return amounts.at(place) or None
        return None

    def _report(self, formula: Formula, balance: Column | None, words: Words) -> None:
        roles = {
            **formula.roles,
            ColumnRole.BALANCE: balance,
            ColumnRole.PAYEE: next(iter(words.payees_out), None),
            ColumnRole.NOTES: next((one for one in words.notes if one not in words.payees_out[:1]), None),
            ColumnRole.STATUS: words.status,
            ColumnRole.ID: words.id,
        }
        self.statement.columns |= {role: column.place for role, column in roles.items() if column}
        for column in formula.columns:
            if "cents" in column.kinds:
                raise InvalidInput(f"The amounts under {shown(column.name)} are in cents. Divide them by 100 first.")
            self.statement.expect_currency(currency_named(column))
        for column in self.table.columns:
            if "account" in column.kinds and 1 < len(set(column.sample)) <= len(column.sample) // 2:
                self.statement.warn(f"The column {shown(column.name)} names several accounts. All rows go to this one.")

    def _warn_of_fees(self, fee: Column) -> None:
        if not self.statement.balances_checked:
            self.statement.warn(
                f"The amounts were taken to include the fees under {shown(fee.name)}. "
                f'If those come on top, set columns to "fee={fee.place + 1}".'
            )


def _moves_explained(steps: Sequence[running.Step]) -> int:
    """How often the balance moves by an amount's size, either way; 0 unless it mostly does."""
    unexplained = min(running.directions_shown(steps, newest_first, None).count(None) for newest_first in (False, True))
    explained = len(steps) - unexplained
    return explained if 2 * explained >= len(steps) and all(amount >= 0 for amount, _ in steps) else 0
