"""Going down a statement's lines, and gathering its transactions, its stated figures and its other dates."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pursefold.formats.statements import vocabulary
from pursefold.formats.statements.model import ColumnRole
from pursefold.formats.statements.pdf.headers import AMOUNT_ROLES, MONEY_ROLES, Header, header_of
from pursefold.formats.statements.pdf.lines import Line
from pursefold.formats.statements.pdf.pieces import Kind, Piece, Style, pieces_of
from pursefold.formats.statements.pdf.stated import Stated, names_a_summary, stated_in
from pursefold.formats.statements.table.layout import BLANKS, is_set

_POINTS_OFF = 4  # between the edges of what is aligned
_MARK_OFF = 20  # between figures of one column, of which one has a sign or a CR
_MOST_TITLE_WORDS = 9
_MOST_WRAPPED_LINES = 10
_PAGE_NUMBER = re.compile(r"(?<![\d-])\d{1,3}(?![\d-])")
_ACCOUNT_NUMBER = re.compile(r"(?<!\w)(?:[A-Z]{2}(?=\d))?[\dXx*•][\dXx*• -]{0,30}\d{3}(?![\d/]|[.,]\d)")

Figures = dict[ColumnRole, Piece]


@dataclass
class Transaction:
    line: int
    date: str
    account: str
    table: int  # each header and each title begins another
    title: str  # the last one that tells which way money went
    is_pending: bool
    header: Header | None
    texts: list[str] = field(default_factory=list)  # one for each line
    figures: Figures = field(default_factory=dict)
    text_left: float | None = None
    has_own_date: bool = True
    direction: int | None = None  # from a column of signs

    @property
    def amounts(self) -> Figures:
        return {role: piece for role, piece in self.figures.items() if role in AMOUNT_ROLES}


@dataclass
class Layout:
    transactions: list[Transaction] = field(default_factory=list)
    stated: list[Stated] = field(default_factory=list)
    dates: list[tuple[int, list[str]]] = field(default_factory=list)  # those of each other line
    pending: list[int] = field(default_factory=list)  # lines
    strays: list[int] = field(default_factory=list)  # the dated lines whose figure is in no column of amounts
    garbled: list[int] = field(default_factory=list)  # the dated lines with other text where their amount belongs
    card_terms: int = 0  # such as "minimum payment"
    number: str | None = None  # of the first account that it names
    titles: list[str] = field(default_factory=list)  # those above the first transaction
    account_titles: dict[str, str] = field(default_factory=dict)  # by number

    @property
    def is_card(self) -> bool:
        return self.card_terms > 1


def layouts(lines: Sequence[Line], decimals: int) -> Iterator[Layout]:
    """By its headers, and then by the order of each line alone, since a header may have been misunderstood."""
    style = Style.of(lines, decimals)
    pieces = [pieces_of(line, style) for line in lines]
    for by_headers in (True, False):
        if (found := _Walk(lines, pieces, decimals).through(by_headers=by_headers)).transactions:
            yield found


class _Walk:
    def __init__(self, lines: Sequence[Line], pieces: Sequence[list[Piece]], decimals: int) -> None:
        self.lines, self.pieces, self.decimals = lines, pieces, decimals
        self.repeated = _on_several_pages(lines, pieces)
        self.found = Layout()
        self.header: Header | None = None
        self.header_at: int | None = None
        self.account, self.title, self.heading, self.table, self.is_pending = "", "", "", 0, False
        self.last: Transaction | None = None
        self.last_at = 0  # the last line that was a part of it
        self.edges: list[float] = []  # of the last figures
        self.last_page = 0  # the last one with an amount
        self.numbers: dict[str, str] = {}  # accounts as first printed, by their last digits
        self.is_interrupted = False  # by a title, since the last transaction or header
        self.card_terms: set[str] = set()

    def through(self, *, by_headers: bool) -> Layout:
        for at, pieces in enumerate(self.pieces):
            near = [self.pieces[other] for other in (at - 1, at + 1) if self._are_close(at, other, 1.7)]
            if by_headers and (header := header_of(pieces, near)):
                self.header, self.header_at, self.is_interrupted = header, at, False
                self.table += 1
                self._forget_date_above(at)
            elif not sum(self._dated(at, part) for part in self._parts(pieces)) and not self._undated(at):
                self._other(at)
        every = self.found.transactions
        for one, below in pairwise(every):
            if not below.amounts and below.line == one.line + 1:  # Its second line begins with its value date.
                one.texts += below.texts
        self.found.strays = [one.line for one in every if not one.amounts and self._has_figure(one.line - 1)]
        read = {one.line for one in every if one.amounts or one.is_pending} | set(self.found.strays)
        self.found.garbled = [line for line in self.found.garbled if line not in read]
        self.found.stated = [one for one in self.found.stated if one.line not in self.found.garbled]
        self.found.pending = [one.line for one in every if one.amounts and one.is_pending]
        found = [one for one in every if one.amounts and not one.is_pending]
        self.found.transactions = [one for one in found if one.header] or [one for one in found if one.texts]
        self.found.card_terms = len(self.card_terms)
        return self.found

    @property
    def text_left(self) -> float | None:
        return self.last.text_left if self.last else None

    def _has_figure(self, at: int) -> bool:
        return any(piece.kind is Kind.FIGURE for piece in self.pieces[at])

    def _forget_date_above(self, at: int) -> None:
        """A date at the top of a page is the statement's, and no day for the transactions under the header."""
        begun, page = self.found.transactions, self.lines[at].page
        while len(begun) > 1 and not begun[-1].amounts and self.lines[begun[-1].line - 1].page == page > self.last_page:
            begun.pop()
            self.last = begun[-1]

    def _are_close(self, at: int, other: int, heights: float) -> bool:
        if not 0 <= other < len(self.lines):
            return False
        one, two = self.lines[at], self.lines[other]
        return one.page == two.page and abs(one.top - two.top) <= heights * one.height

    def _parts(self, pieces: list[Piece]) -> Iterator[list[Piece]]:
        start = 0
        if self.header and self.header.is_side_by_side:
            for end, piece in enumerate(pieces, 1):
                if piece.kind is Kind.FIGURE:
                    yield pieces[start:end]
                    start = end
        yield pieces[start:]

    def _dated(self, at: int, pieces: list[Piece]) -> bool:
        if (date := self._date_in(pieces)) is None:
            return False
        texts, figures = self._cells([piece for piece in pieces if piece is not date])
        label = " ".join(piece.text for piece in texts)
        has_amount = bool(AMOUNT_ROLES & figures.keys())
        if not has_amount and self._stands_as_amount(texts[1:]) and not names_a_summary(texts[0].text):
            self.found.garbled.append(self.lines[at].number)
        if vocabulary.summary_kind(label) in ("opening", "closing") or (not has_amount and figures):
            return False
        if texts and texts[0].left < date.left and names_a_summary(label):
            return False
        if has_amount and not label and vocabulary.has_phrase("balance", self.heading):
            return True  # A list of each day's balance.
        if not has_amount and (not self.header or (texts and self.lines[at].number in self.repeated)):
            return False
        if self._is_total_of_day(at, label):
            self.title, self.edges = label, [piece.right for piece in figures.values()]
            texts, figures = [], {}
        self._begin(at, date.text)
        self._add(at, texts, figures)
        if not has_amount:
            self._keep_dates(at)
        return True

    def _stands_as_amount(self, texts: list[Piece]) -> bool:
        header = self.header
        words = (piece for piece in texts if piece.kind is Kind.TEXT and " " not in piece.text)
        return header is not None and any(header.over(word).role in AMOUNT_ROLES for word in words)

    def _is_total_of_day(self, at: int, label: str) -> bool:
        """As in "2 March, total deposits", above the transactions that it sums."""
        below = self.pieces[at + 1] if self._are_close(at, at + 1, 4) else []
        is_above_undated = bool(below) and below[0].kind is Kind.TEXT and self._has_figure(at + 1)
        return is_above_undated and vocabulary.has_phrase("total", label) and _is_section(label)

    def _date_in(self, pieces: list[Piece]) -> Piece | None:
        dates = [piece for piece in pieces if piece.kind is Kind.DATE]
        header = self.header
        if header and ColumnRole.DATE in header.roles:
            dates = [date for date in dates if header.over(date).role is ColumnRole.DATE]
            kinds = [vocabulary.header_kinds(header.over(date).text) for date in dates]
            ranks = [("other_date" in one, "booking_date" not in one, "value_date" in one) for one in kinds]
            return dates[ranks.index(min(ranks))] if dates and not min(ranks)[0] else None
        leading = pieces[1:2] if pieces and pieces[0].kind is Kind.NUMBER else pieces[:1]
        return dates[0] if dates and dates[:1] == leading else None

    def _undated(self, at: int) -> bool:
        """It may go on with the last transaction, or be another of the same day."""
        last, pieces = self.last, self.pieces[at]
        if last is None or self.is_interrupted:
            return False
        texts, figures = self._cells(pieces)
        is_aligned = bool(texts) and (self.text_left is None or abs(texts[0].left - self.text_left) < _POINTS_OFF)
        is_next = self.last_at == at - 1 and self._are_close(at, at - 1, 2.2)
        amount = last.figures.get(ColumnRole.AMOUNT)
        if is_next and amount and pieces[-1].text in ("CR", "DR") and abs(pieces[-1].right - amount.right) < _MARK_OFF:
            last.direction = vocabulary.direction_of(pieces[-1].text)
            texts = [piece for piece in texts if piece is not pieces[-1]]
        if not figures:
            is_inside = not texts or self.text_left is None or texts[0].left > self.text_left - _POINTS_OFF
            if not is_inside or not (is_next or (is_aligned and not last.amounts)) or self._belongs_to_next(at):
                return False
            self._add(at, texts, {})
            return True
        if names_a_summary(" ".join(piece.text for piece in texts)) or not self._are_in_columns(figures):
            return False
        if not last.amounts and (is_aligned or is_next):
            self._add(at, texts, figures)
        elif not AMOUNT_ROLES & figures.keys():
            if not is_next or ColumnRole.BALANCE in last.figures:
                return False
            self._add(at, texts, figures)
        elif is_aligned:
            self._begin(at, last.date).has_own_date = False
            self._add(at, texts, figures)
        else:
            return False
        return True

    def _are_in_columns(self, figures: Figures) -> bool:
        return bool(self.header) or all(
            any(abs(one.right - edge) < _MARK_OFF for edge in self.edges) for one in figures.values()
        )

    def _belongs_to_next(self, at: int) -> bool:
        """Where cells are centred in their height, a description begins above its date."""
        if not self._are_close(at, at + 1, 1.5) or self.header_at == at:
            return False
        above, own, below = (self.lines[max(one, 0)].top for one in (at - 1, at, at + 1))
        date = self.pieces[at + 1][0]
        return date.kind is Kind.DATE and date.right < self.pieces[at][0].left and below - own < 0.8 * (own - above)

    def _begin(self, at: int, date: str) -> Transaction:
        line = self.lines[at].number
        self.last = Transaction(line, date, self.account, self.table, self.title, self.is_pending, self.header)
        self.found.transactions.append(self.last)
        self.is_interrupted = False
        if at and self._belongs_to_next(at - 1) and not (cells := self._cells(self.pieces[at - 1]))[1]:
            self._add(at, cells[0], {})
        return self.last

    def _add(self, at: int, texts: list[Piece], figures: Figures) -> None:
        if (last := self.last) is None:
            return
        self.last_at = at
        last.figures |= figures
        if figures:
            self.last_page, self.edges = self.lines[at].page, [piece.right for piece in last.figures.values()]
        signs = [piece for piece in texts if self._is_sign(piece)] if figures else []
        if signs:
            last.direction = vocabulary.direction_of(signs[-1].text)
        if self.text_left is None and texts:
            last.text_left = texts[0].left
        header = self.header
        own = [one for one in texts if not header or not _is_aside(header, one)]
        words = [piece.text for piece in own or ([] if last.texts else texts) if piece not in signs]
        if words and len(last.texts) < _MOST_WRAPPED_LINES:
            last.texts.append(" ".join(words))

    def _is_sign(self, piece: Piece) -> bool:
        if not self.header or not vocabulary.direction_of(piece.text):
            return False
        return "sign" in vocabulary.header_kinds(self.header.over(piece).text)

    def _cells(self, pieces: list[Piece]) -> tuple[list[Piece], Figures]:
        pieces = [piece for piece in pieces if piece.text not in BLANKS]
        if not (header := self.header):
            return self._cells_by_order(pieces)
        texts: list[Piece] = []
        figures: Figures = {}
        for piece in pieces:
            role = header.over(piece).role
            if role in MONEY_ROLES and piece.kind in (Kind.FIGURE, Kind.NUMBER):
                if piece.kind is Kind.FIGURE or role not in figures:
                    figures[role] = piece
            elif role is not ColumnRole.DATE or (piece.kind is Kind.TEXT and not piece.text[0].isdigit()):
                texts.append(piece)
        sides = [role for role in (ColumnRole.OUT, ColumnRole.IN) if role in figures]
        if len(sides) == 2 and (unused := [role for role in sides if not is_set(figures[role].text)]):
            del figures[unused[0]]
        return texts, figures

    def _cells_by_order(self, pieces: list[Piece]) -> tuple[list[Piece], Figures]:
        """With no header, a line ends in its amount, or in that and the balance."""
        kind = Kind.FIGURE if self.decimals else Kind.NUMBER
        last = [piece for piece in pieces[-2:] if piece.kind is kind] if pieces and pieces[-1].kind is kind else []
        texts = [piece for piece in pieces[: len(pieces) - len(last)] if piece.kind is not Kind.DATE]
        return texts, dict(zip((ColumnRole.AMOUNT, ColumnRole.BALANCE), last, strict=False))

    def _other(self, at: int) -> None:
        pieces, line = self.pieces[at], self.lines[at]
        above = self.pieces[at - 1] if self._are_close(at, at - 1, 3) else []
        stated = list(stated_in(pieces, above, self.header, line.number, self.account))
        self.found.stated += [one for one in stated if not self.decimals or not one.text.isdigit()]
        self._keep_dates(at)
        short = [piece.text for piece in pieces if len(piece.text.split()) < 6]
        self.card_terms |= {term for text in short for term in vocabulary.phrases_in("card_term", text)}
        text = " ".join(piece.text for piece in pieces if piece.kind is not Kind.DATE)
        if not self._has_figure(at):
            self._take_as_title(text, pieces[0], line)
        if not self.last_page:
            self.found.titles += short
            self.found.number = self.found.number or self._account_in(text)

    def _account_in(self, text: str) -> str | None:
        number = _ACCOUNT_NUMBER.search(text)
        if not number or not vocabulary.has_phrase("account", " ".join(text[: number.start()].split()[-4:])):
            return None
        return self.numbers.setdefault(re.sub(r"\D", "", number[0])[-4:], number[0])

    def _keep_dates(self, at: int) -> None:
        if dates := [piece.text for piece in self.pieces[at] if piece.kind is Kind.DATE]:
            self.found.dates.append((self.lines[at].number, dates))

    def _take_as_title(self, text: str, first: Piece, line: Line) -> None:
        if line.number in self.repeated:
            return
        at = line.number - 1
        is_part_of_header = self.header_at == at - 1 and self._are_close(at, at - 1, 1.7)
        if (is_part_of_header and first.left > self.pieces[at - 1][0].right) or self._belongs_to_next(at):
            return
        self.is_interrupted = self.is_interrupted or not is_part_of_header
        is_indented = self.text_left is not None and abs(first.left - self.text_left) < _POINTS_OFF
        if len(first.text.split()) > _MOST_TITLE_WORDS or is_indented:
            return
        self.heading = first.text
        if number := self._account_in(text):
            self.account = number
            self.found.account_titles.setdefault(number, text)
        if vocabulary.has_phrase("pending", first.text):
            self.is_pending = True
        elif any(vocabulary.has_phrase(kind, first.text) for kind in ("section_in", "section_out", "payments")):
            self.title, self.is_pending = first.text, False
            self.table += 1
        elif vocabulary.has_phrase("section", first.text):
            self.is_pending = False


def _is_aside(header: Header, piece: Piece) -> bool:
    """Whether it stands in a column of references or of kinds, beside that of the descriptions."""
    heading = header.over(piece)
    is_under = piece.right > heading.left and heading.role is not ColumnRole.PAYEE and ColumnRole.PAYEE in header.roles
    return is_under and not vocabulary.header_kinds(heading.text).isdisjoint(
        {"id", "number", "sign", "category", "foreign"}
    )


def _on_several_pages(lines: Sequence[Line], pieces: Sequence[list[Piece]]) -> set[int]:
    """The heads and feet of pages: what stands at one height on most of them, its page number aside."""
    same: dict[tuple[int, str], list[Line]] = defaultdict(list)
    for line, own in zip(lines, pieces, strict=True):
        text = " ".join(one.text if one.kind is Kind.DATE else _PAGE_NUMBER.sub("", one.text) for one in own)
        same[round(line.top), text].append(line)
    pages = lines[-1].page
    return {
        line.number
        for (_, text), found in same.items()
        if len(found) > max(1, pages // 2) and not _is_section(text)
        for line in found
    }


def _is_section(text: str) -> bool:
    return vocabulary.has_phrase("section_in", text) or vocabulary.has_phrase("section_out", text)
