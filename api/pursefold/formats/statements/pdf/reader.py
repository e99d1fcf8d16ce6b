"""Reading a PDF as a statement: the reading that its own figures bear out goes to the table reader."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from pursefold.domain.errors import InvalidInput
from pursefold.domain.messages import Message, first_few, message
from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import (
    NOT_BOOKED,
    BadValue,
    Balance,
    ColumnRole,
    LineMessage,
    Signs,
    Statement,
    lines_named,
    not_a_date,
)
from pursefold.formats.statements.pdf.days import day_reader
from pursefold.formats.statements.pdf.directions import Signed, signings
from pursefold.formats.statements.pdf.headers import MONEY_ROLES
from pursefold.formats.statements.pdf.layout import Layout, Transaction, layouts
from pursefold.formats.statements.pdf.lines import Printed
from pursefold.formats.statements.pdf.pieces import Kind, Piece
from pursefold.formats.statements.pdf.proof import Claims, Verdict, judge
from pursefold.formats.statements.pdf.stated import Meaning, Stated
from pursefold.formats.statements.signs import settle_signs, settle_signs_by_balance
from pursefold.formats.statements.table.layout import Table
from pursefold.formats.statements.table.reader import read_table
from pursefold.formats.statements.values import amount_reader, if_readable
from pursefold.formats.tables.amounts import currencies_in, written_amount
from pursefold.formats.tables.rows import Number, Row

_HEADER = Row(0, ["Date", "Payee", "Notes", "Money out", "Money in"])
_INTEREST = "Interest charged"
_MOST_DOUBTS = 6
_NOT_COUNTED = message("Not counted in the statement's balances")
_UNPROVED = message(
    "This reading is unproved: the PDF lacks the balances or totals to check it. Compare it with the statement."
)


class _Disproved(InvalidInput):
    def __init__(self, fault: Message) -> None:
        super().__init__(
            "The PDF could not be read with certainty: {fault}. Download the statement as CSV or OFX.", fault=fault
        )


class _Reading(NamedTuple):
    transactions: Sequence[Transaction]
    signed: Signed
    verdict: Verdict


def read_pdf(printed: Printed, statement: Statement) -> None:
    found = layouts(printed.lines, statement.currency.exponent)
    if (layout := next(found, None)) is None:
        raise InvalidInput("No transaction was found in the PDF: none of its lines has both a date and an amount.")
    if printed.scanned_pages:
        pages = first_few(list(map(str, printed.scanned_pages)), 10)
        statement.warn("These pages are scans or pictures, and were not read: {pages}.", pages=pages)
    try:
        _PdfReader(layout, statement).read()
    except _Disproved:
        other = next((one for one in found if _is_proved(one, statement)), None)
        if other is None or statement.entries:
            raise
        _PdfReader(other, statement).read()


def _is_proved(layout: Layout, statement: Statement) -> bool:
    trial = Statement(statement.currency, statement.choices)
    with suppress(InvalidInput):
        _PdfReader(layout, trial).read()
    return trial.balances_checked


class _PdfReader:
    def __init__(self, layout: Layout, statement: Statement) -> None:
        self.layout, self.statement, self.is_card = layout, statement, layout.is_card or bool(statement.choices.is_debt)
        transactions, self.stated = _of_one_account(layout, statement)
        headings = {heading for one in transactions if one.header for heading in one.header.headings}
        words = (word.strip("()") for one in headings if one.role in MONEY_ROLES for word in one.text.split())
        if len(codes := currencies_in(word for word in words if word.isupper())) == 1:
            statement.expect_currency(codes.pop())
        figures = [piece.text for one in transactions for piece in one.amounts.values()]
        self.amount_of = amount_reader(statement, figures, [one.text for one in self.stated])
        self.day_of = day_reader(statement, layout, transactions)
        self.transactions = list(filter(self._is_readable, transactions))

    def read(self) -> None:
        statement = self.statement
        if statement.unreadable or not self.transactions:
            return
        transactions, signed, verdict = self._oriented(self._choose())
        if signed.unsure is not None and not verdict.is_whole:
            line = transactions[signed.unsure].line
            statement.cannot_read(line, message("neither a sign nor the balance tells whether its money came or went"))
        for line in () if verdict.is_proved else self.layout.strays:
            statement.cannot_read(line, message("its figure stands under no header of amounts"))
        for line in () if verdict.is_whole else self.layout.garbled:
            statement.cannot_read(line, message("what stands in its column of amounts is no amount"))
        statement.skipped += [LineMessage(line, NOT_BOOKED) for line in self.layout.pending]
        set_aside = {one.line for one in (*statement.skipped, *statement.unreadable)}
        kept = [pair for pair in zip(transactions, signed.amounts, strict=True) if pair[0].line not in set_aside]
        rows = [self._row(one, amount) for one, amount in kept]
        warned = len(statement.warnings)
        read_table(Table([], _HEADER, rows), statement)
        statement.account_words = "credit card" if self.layout.is_card else self._deposit_title()
        if verdict.is_proved:  # The proof settles its doubts about single lines.
            del statement.warnings[warned:]
        # That table is of our own making, so its columns are nothing to choose among.
        statement.headers, statement.first_cells, statement.columns = (), (), {}
        if verdict.is_proved and sum(one.amount for one in statement.entries) != sum(amount for _, amount in kept):
            raise _Disproved(message("some lines that its balances count do not read as booked transactions"))
        counted = {one.line for one in transactions}
        if left_out := sorted({one.line for one in self.transactions} - counted):
            statement.skipped += [LineMessage(line, _NOT_COUNTED) for line in left_out]
            statement.warn(
                "Left out, since the balances add up only without them: {lines}.", lines=lines_named(left_out)
            )
        if counted - {one.line for one in self.transactions}:
            statement.warn("The statement gives its interest no date, so it has that of the last transaction.")
        statement.states_directions = signed.is_stated
        if not signed.is_stated:
            self._settle_signs(signed, verdict)
        statement.balances_checked = verdict.is_proved
        if not verdict.is_proved:
            statement.warn(_UNPROVED)
        if verdict.misprinted:
            statement.warn(
                "The statement adds up as a whole, but its running balance is off at {lines}.",
                lines=lines_named(verdict.misprinted),
            )
        if verdict.closing is not None and statement.entries:
            last_day = max(one.date for one in statement.entries)
            statement.closing = Balance(last_day, verdict.sign * verdict.closing)

    def _deposit_title(self) -> str:
        """Of a checking or savings account. Any may mention a debit card, so a card is told by its terms."""
        titles = self.layout.titles
        if self.statement.holds_several_accounts:
            titles = [self.layout.account_titles.get(self.statement.account or "", "")]
        return next((title for title in titles if vocabulary.account_kind(title) and not _mentions_a_card(title)), "")

    def _is_readable(self, transaction: Transaction) -> bool:
        try:
            if self.day_of(transaction.date) is None:
                raise not_a_date(transaction.date)
            for piece in transaction.amounts.values():
                self.amount_of(piece.text)
        except BadValue as fault:
            self.statement.cannot_read(transaction.line, fault.message)
            return False
        return True

    def _choose(self) -> _Reading:
        whole = list(self._readings(self.transactions))
        if proved := next((one for one in whole if one.verdict.is_proved), None):
            return proved
        likeliest = next(one for one in whole if not one.signed.needs_proof)
        if not likeliest.verdict.fault:
            return likeliest
        for others in filter(None, chain(self._without_some(), self._with_interest())):
            for reading in self._readings(others):
                if reading.verdict.is_proved:
                    return reading
        raise _Disproved(likeliest.verdict.fault)

    def _oriented(self, reading: _Reading) -> _Reading:
        """Amounts that a bare balance has signed are its changes, so that one answer fits all of an account's files."""
        transactions, signed, verdict = reading
        if not signed.by_balance:
            return reading
        if all(self._is_marked(one.figures.get(ColumnRole.BALANCE)) for one in transactions):
            return _Reading(
                transactions, signed._replace(is_stated=True), verdict._replace(sign=-1 if self.is_card else 1)
            )
        changes = [-amount if self.is_card else amount for amount in signed.amounts]
        return _Reading(transactions, signed._replace(amounts=changes), verdict._replace(sign=1))

    def _is_marked(self, balance: Piece | None) -> bool:
        """With DR or CR, as far as there is a balance."""
        written = balance and written_amount(balance.text)
        return not (balance and written) or written.in_words or not self._balance(balance.text)

    def _without_some(self) -> Iterator[list[Transaction]]:
        """A table may repeat others, or list what is yet to come. Only one pair of balances can show that."""
        yield [one for one in self.transactions if one.line not in self.statement.choices.skip_lines]
        # Under a transaction, its parts may be listed.
        yield [one for one in self.transactions if one.has_own_date or ColumnRole.BALANCE in one.figures]
        for meaning in (Meaning.OPENING, Meaning.CLOSING):
            if len({self._value_of(one) for one in self.stated if one.meaning is meaning}) != 1:
                return
        tables = list(dict.fromkeys(one.table for one in self.transactions))
        for table in tables[1:][::-1][:_MOST_DOUBTS]:
            yield [one for one in self.transactions if one.table != table]

    def _with_interest(self) -> Iterator[list[Transaction]]:
        last = max(self.transactions, key=lambda one: self.day_of(one.date) or dt.date.min)
        charges = {one.text: one for one in self.stated if one.meaning is Meaning.INTEREST and self._value_of(one)}
        for charge in list(charges.values())[:_MOST_DOUBTS] if self.is_card else ():
            figures = {ColumnRole.AMOUNT: Piece(Kind.FIGURE, charge.text, 0, 0)}
            interest = replace(
                last, line=charge.line, title=_INTEREST, texts=[_INTEREST], figures=figures, direction=None
            )
            yield [*self.transactions, interest]

    def _readings(self, transactions: Sequence[Transaction]) -> Iterator[_Reading]:
        lines = [one.line for one in transactions]
        first, last = (self.day_of(one.date) or dt.date.min for one in (transactions[0], transactions[-1]))
        claims = Claims.of(self.stated, self._value_of, lines[0], lines[-1], runs_back=first > last)
        balances = [
            self._balance(piece.text) if (piece := one.figures.get(ColumnRole.BALANCE)) else None
            for one in transactions
        ]
        for signed in signings(transactions, self.amount_of, balances, claims.openings, self.is_card):
            yield _Reading(
                transactions, signed, judge(claims, signed.amounts, balances, lines, self.statement.currency)
            )

    def _value_of(self, stated: Stated) -> int | None:
        value = self._balance(stated.text)
        return -abs(value) if value and stated.is_debit and stated.meaning is Meaning.CARRIED else value

    def _balance(self, text: str) -> int | None:
        """A card's is what is owed, so there CR stands for a minus."""
        value, written = if_readable(self.amount_of, text), written_amount(text)
        return -value if value and written and written.in_words and self.is_card else value

    def _row(self, transaction: Transaction, amount: int) -> Row:
        texts = transaction.texts
        # A first line such as "Card payment" names nobody, so the next one belongs to the payee.
        length = 2 if texts and vocabulary.is_kind_of_payment(texts[0]) else 1
        size = Number(self.statement.currency.to_major(abs(amount)))
        words = [" ".join(texts[:length]), " ".join(texts[length:])]
        sides = [size, ""] if amount < 0 else ["", size]
        return Row(transaction.line, [str(self.day_of(transaction.date)), *words, *sides])

    def _settle_signs(self, signed: Signed, verdict: Verdict) -> None:
        """Purchases raise what a card owes, which shows their sign."""
        statement = self.statement
        purchases_are_plus = verdict.sign > 0
        purchases = sum((amount > 0) == purchases_are_plus for amount in signed.amounts)
        balances = [
            self._value_of(one) or 0 for one in self.stated if one.meaning in (Meaning.OPENING, Meaning.CLOSING)
        ]
        is_owed = self.is_card and verdict.closing is not None and max(balances, key=abs, default=0) > 0
        if is_owed and 2 * purchases >= len(signed.amounts) and not signed.by_balance:
            statement.signs = Signs.REVERSED if purchases_are_plus else Signs.AS_WRITTEN
        elif verdict.is_proved and purchases_are_plus and verdict.closing is not None:
            settle_signs_by_balance(
                statement,
                statement.entries,
                [verdict.closing - sum(signed.amounts), verdict.closing],
                has_signs=not signed.by_balance,
                card_terms=self.layout.card_terms or any(map(_mentions_a_card, self.layout.titles)),
                names_a_deposit_account=bool(self._deposit_title()) and not self.layout.is_card,
            )
        else:
            settle_signs(statement, statement.entries, is_card=self.is_card)


def _mentions_a_card(title: str) -> bool:
    return vocabulary.mentions("credit_card", title)


def _of_one_account(layout: Layout, statement: Statement) -> tuple[list[Transaction], list[Stated]]:
    """The cards of one statement share its balance, so they are not parted."""
    numbers = list(dict.fromkeys(one.account for one in layout.transactions))
    statement.account = next(filter(None, numbers), layout.number)
    if len(numbers) == 1 or layout.is_card or "" in numbers:
        return layout.transactions, layout.stated
    chosen = statement.choose_account({(number, ""): number for number in numbers})
    return [one for one in layout.transactions if one.account == chosen], [
        one for one in layout.stated if one.account == chosen
    ]
