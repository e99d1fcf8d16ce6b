"""Whether each row's money came or went."""

from collections.abc import Callable, Iterable, Sequence

from pursefold.formats.ambiguity import Ambiguous
from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import BadValue, Entry, Signs, Statement, shown
from pursefold.formats.statements.table.formulas import Formula
from pursefold.formats.statements.table.layout import Column, Table
from pursefold.formats.statements.values import AmountReader, if_readable
from pursefold.formats.tables.amounts import written_amount

_FEW_ROWS = 3
_MOSTLY_IN = "Most rows were read as money in. If they are purchases on a card, reverse the signs."


class Amounts:
    """The signed amounts that a formula gives to a table's rows. `places` are the rows whose habits count."""

    def __init__(self, table: Table, formula: Formula, places: Sequence[int], read: AmountReader) -> None:
        self._table, self._formula, self._places, self._read = table, formula, places, read
        # Whether words or columns say which way the money went. A bare sign could be either way round.
        self.is_stated = True
        self._before_fee = self._from_one(formula.amount) if formula.amount else self._from_two()

    def at(self, place: int) -> int:
        fee = self._formula.fee and self._formula.fee.cells[place]
        return self._before_fee(place) - (abs(self._read(fee)) if fee else 0)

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

        def beside_words(place: int) -> int:
            amount, one = self._read(cells[place]), written_amount(cells[place])
            return amount if not amount or (one and one.sign) else amount * _unmarked(said)

        return beside_words

    def _by_sign_column(self, column: Column, sign: Column) -> Callable[[int], int] | None:
        """None where the amounts have signs of their own, and the column only agrees with them."""
        words = [row.cell(sign.place) for row in self._table.body]
        meanings = {word: vocabulary.direction_of(word) for word in set(words)}
        outs, ins, others = (
            self._values(column, (place for place in self._places if meanings[words[place]] == direction))
            for direction in (-1, 1, None)
        )
        if (outs and 2 * sum(amount < 0 for amount in outs) >= len(outs)) or (
            not outs and any(amount < 0 for amount in (*ins, *others))
        ):
            self.is_stated = bool(outs)
            return (lambda place: self._read(column.cells[place])) if outs else None
        if any(amount < 0 for amount in others) or _usual_sign(ins) < 0:  # A card's purchases, written as debt.
            return lambda place: -self._read(column.cells[place])
        said = {direction for direction in meanings.values() if direction}

        def signed(place: int) -> int:
            amount, word = self._read(column.cells[place]), words[place]
            if word and meanings[word] is None and amount:
                raise BadValue(f"{shown(word)} under {shown(sign.name)} does not tell whether money came or went")
            return amount and amount * (meanings[word] or _unmarked(said))

        return signed

    def _values(self, column: Column, places: Iterable[int]) -> list[int]:
        return [amount for place in places if (amount := if_readable(self._read, column.cells[place]))]


def question_signs(
    statement: Statement, table: Table, entries: Sequence[Entry], cells: Iterable[str], *, follows_balance: bool
) -> None:
    """For amounts that have only their signs. On many cards' files, a plus means a purchase."""
    ins, outs = ([entry for entry in entries if sign * entry.amount > 0] for sign in (1, -1))
    if not ins or 3 * len(ins) < len(outs):
        return
    texts_in, texts_out = ({f"{entry.payee or ''} {entry.notes or ''}" for entry in some} for some in (ins, outs))
    earned = [vocabulary.mentions("income", text) for text in texts_in]
    is_card = any("card" in column.kinds for column in table.columns)
    if outs:
        cause = "most amounts have no minus, as on a card's file that counts purchases as debt"
        if 2 * sum(earned) >= len(earned) or _pays_a_card(texts_in):
            return
        if len(ins) < len(outs) and not all(_pays_a_card([text]) for text in texts_out):
            return
        is_likely = _pays_a_card(texts_out) or (is_card and len(ins) > len(outs))
        if not is_likely and len(ins) < max(_FEW_ROWS, 3 * len(outs)):
            if len(ins) > len(outs) and not any(earned):
                statement.warn(_MOSTLY_IN)
            return
    else:
        cause = "no amount has a minus, and no column says whether money came or went"
        if all(earned) or all(cell.startswith("+") for cell in cells):
            return
        is_likely = is_card
    if is_likely or not follows_balance:
        raise Ambiguous(f"The signs are ambiguous: {cause}.", "signs", [Signs.REVERSED, Signs.AS_WRITTEN])
    statement.warn(_MOSTLY_IN)


def _pays_a_card(texts: Iterable[str]) -> bool:
    return any(vocabulary.mentions("card_payment", text) for text in texts)


def _unmarked(said: set[int]) -> int:
    """Where only one direction is ever marked, a row with no mark goes the other way."""
    if len(said) != 1:
        raise BadValue("nothing in it tells whether money came or went")
    return -sum(said)


def _usual_sign(amounts: Sequence[int]) -> int:
    return -1 if 2 * sum(amount < 0 for amount in amounts) > len(amounts) else 1
