"""Whether each row's money came or went."""

from collections.abc import Callable, Iterable, Sequence

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import BadValue, shown
from pursefold.formats.statements.table.formulas import Formula
from pursefold.formats.statements.table.layout import Column, Table
from pursefold.formats.statements.values import AmountReader, if_readable
from pursefold.formats.tables.amounts import written_amount


class Amounts:
    """The signed amounts that a formula gives to a table's rows. `places` are the rows whose habits count."""

    def __init__(self, table: Table, formula: Formula, places: Sequence[int], read: AmountReader) -> None:
        self._table, self._formula, self._places, self._read = table, formula, places, read
        # Whether words or columns say which way the money went. A bare sign could be either way round.
        self.is_stated = True
        self.is_marked = False  # by words beside the figures, which a file with only purchases lacks
        self._before_fee = self._from_one(formula.amount) if formula.amount else self._from_two()

    def at(self, place: int) -> int:
        fee = self._formula.fee and self._formula.fee.cells[place]
        return self._before_fee(place) - (abs(self._read(fee)) if fee else 0)

    def if_readable(self, place: int) -> int | None:
        try:
            return self.at(place)
        except BadValue:
            return None

    def has_figure(self, place: int) -> bool:
        return any(column.cells[place] for column in self._formula.columns)

    def _from_two(self) -> Callable[[int], int]:
        """A bank writes all of a column with a minus or all without. The odd one out is a reversal."""
        sides = [
            (column.cells, direction * _usual_sign(self._values(column, self._places)))
            for column, direction in ((self._formula.out, -1), (self._formula.into, 1))
            if column
        ]
        return lambda place: sum(factor * self._read(cells[place]) for cells, factor in sides if cells[place])

    def _from_one(self, column: Column) -> Callable[[int], int]:
        cells = column.cells
        if self._formula.sign and (by_words := self._by_sign_column(column, self._formula.sign)):
            return by_words
        written = [one for cell in {cells[place] for place in self._places} if (one := written_amount(cell))]
        said = {one.sign for one in written if one.in_words}
        if not said or any(one.sign < 0 and not one.in_words for one in written):
            self.is_stated = False
            return lambda place: self._read(cells[place])

        self.is_marked = True

        def beside_words(place: int) -> int:
            amount, one = self._read(cells[place]), written_amount(cells[place])
            return amount if not amount or (one and one.sign) else amount * _unmarked(said)

        return beside_words

    def _by_sign_column(self, column: Column, sign: Column) -> Callable[[int], int] | None:
        """None where the amounts have signs of their own, and the column does not overrule them."""
        words = [row.cell(sign.place) for row in self._table.body]
        meanings = {word: vocabulary.direction_of(word) for word in set(words)}
        written = [(words[place], if_readable(self._read, column.cells[place]) or 0) for place in self._places]
        signed_words, unsigned_words = ({word for word, amount in written if side * amount > 0} for side in (-1, 1))
        # A direct debit is also what repays a card, so with a plus it shows nothing where other rows have a minus.
        debits = {word for word in meanings if vocabulary.is_one("direct_debit", word)}
        if signed_words and not signed_words & debits:
            meanings |= dict.fromkeys(debits)
        outs, ins, others = (
            self._values(column, (place for place in self._places if meanings[words[place]] == direction))
            for direction in (-1, 1, None)
        )
        has_minus = {word for word in signed_words - unsigned_words if meanings[word] == -1}
        if (outs and (has_minus or 2 * sum(amount < 0 for amount in outs) >= len(outs))) or (
            not outs and any(amount < 0 for amount in (*ins, *others))
        ):
            self.is_stated = bool(outs)
            return (lambda place: self._read(column.cells[place])) if outs else None
        unexplained = sum(amount < 0 for amount in others)
        if _usual_sign(ins) < 0 or (not ins and 0 < unexplained <= len(outs)):  # A card's purchases, written as debt.
            return lambda place: -self._read(column.cells[place])
        if unexplained:
            return None
        said = {direction for direction in meanings.values() if direction}

        def signed(place: int) -> int:
            amount, word = self._read(column.cells[place]), words[place]
            if word and meanings[word] is None and amount:
                raise BadValue(
                    "{word} under {column} does not tell whether money came or went",
                    word=shown(word),
                    column=shown(sign.name),
                )
            return amount and amount * (meanings[word] or _unmarked(said))

        return signed

    def _values(self, column: Column, places: Iterable[int]) -> list[int]:
        return [amount for place in places if (amount := if_readable(self._read, column.cells[place]))]


def _unmarked(said: set[int]) -> int:
    """Where only one direction is ever marked, a row with no mark goes the other way."""
    if len(said) != 1:
        raise BadValue("nothing in it tells whether money came or went")
    return -sum(said)


def _usual_sign(amounts: Sequence[int]) -> int:
    return -1 if 2 * sum(amount < 0 for amount in amounts) > len(amounts) else 1
