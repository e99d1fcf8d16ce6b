"""Telling which incoming rows an account already has: one to one, by index, every exact match before a loose one."""

import datetime as dt
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple
from zlib import crc32

from pursefold.domain.text import name_key

NEAR_DAYS = 7
PENDING_DAYS = 14
SAME_ID_DAYS = 45

_COUNTER_DAYS = 3
_COUNTER = re.compile(r"\d{1,4}")
_WORD = re.compile(r"[^\W\d_]{3,}")
_MOST_WORDS = 8
# Banks put these on rows of every kind, so they tell nothing of who was paid.
_EMPTY_WORDS = frozenset({"the", "and", "pos", "card", "debit", "credit", "payment", "purchase", "pending", "sepa"})

Days = tuple[dt.date, dt.date]


class Incoming(NamedTuple):
    date: dt.date
    amount: int
    payee: str | None = None
    notes: str | None = None
    bank_id: str | None = None
    pending: bool = False

    @property
    def wording(self) -> int:
        return crc32(" ".join(f"{self.payee or ''} {self.notes or ''}".casefold().split()).encode())


class Origin(Enum):
    SAME_SOURCE = auto()
    OTHER_SOURCE = auto()
    TYPED = auto()


@dataclass(slots=True, eq=False)
class Known:
    """A transaction as the source reported it or, if it never did, as it is stored."""

    transaction_id: str
    origin: Origin
    date: dt.date
    amount: int
    payee: str | None = None
    bank_id: str | None = None
    wording: int | None = None
    pending: bool = False


class Match(NamedTuple):
    known: Known
    doubtful: bool


def words_of(text: str | None) -> list[str]:
    return [word for word in _WORD.findall(name_key(text or "")) if word not in _EMPTY_WORDS][:_MOST_WORDS]


def superseded(rows: Sequence[Incoming]) -> set[int]:
    """The places of pending rows whose id a booked row has too."""
    booked = {row.bank_id for row in rows if row.bank_id and not row.pending}
    return {place for place, row in enumerate(rows) if row.pending and row.bank_id in booked}


def match(rows: Sequence[Incoming], known: Iterable[Known], covers: Days | None = None) -> dict[int, Match]:
    """By the place of each row that has a match. Among equals, the earlier in `known` is taken.

    `covers` is the days for which `rows` is all that the source has, pending rows included.
    """
    pairing = _Pairing(rows, known)
    if rows and pairing.free:
        span = covers or (min(row.date for row in rows), max(row.date for row in rows))
        _match_exactly(pairing)
        _match_reworded(pairing, span)
        _match_pending(pairing, covers)
        _match_loosely(pairing, span)
    return pairing.matches


_Side = Incoming | Known
_Keys = Callable[[_Side], Iterable[Hashable]]


class _Pairing:
    def __init__(self, rows: Sequence[Incoming], known: Iterable[Known]) -> None:
        self.rows, self.known = rows, list(known)
        self.matches: dict[int, Match] = {}
        self.free = dict.fromkeys(self.known)
        left_out = superseded(rows)
        # A booked row chooses before a pending one.
        self._open = sorted((place for place in range(len(rows)) if place not in left_out), key=self._is_pending)

    def pair(
        self,
        among: Callable[[Known], object],
        keys: _Keys,
        days: int = 0,
        *,
        rows: Callable[[Incoming], object] | None = None,
        doubtful: bool = False,
    ) -> None:
        """Pair rows with those that share a key and are at most so many days apart, the nearest first."""
        candidates = list(filter(among, self.free if self._open else ()))
        if not candidates:
            return
        sought = [
            (place, row.date.toordinal(), key)
            for place in self._open
            if (row := self.rows[place]) and (rows is None or rows(row))
            for key in keys(row)
        ]
        wanted = {key for _, _, key in sought}
        index: dict[Hashable, dict[int, deque[Known]]] = defaultdict(lambda: defaultdict(deque))
        for known in candidates:
            for key in filter(wanted.__contains__, keys(known)):
                index[key][known.date.toordinal()].append(known)
        seekers = [(place, day, index[key]) for place, day, key in sought if key in index]
        # A bank books after the day of the purchase, so at each distance the earlier day comes first.
        for shift in sorted(range(-days, days + 1), key=abs):
            for place, day, by_day in seekers:
                if waiting := by_day.get(day + shift):
                    self._take(place, waiting, doubtful)
            seekers = [seeker for seeker in seekers if seeker[0] not in self.matches]
        self._open = [place for place in self._open if place not in self.matches]

    def _take(self, place: int, waiting: deque[Known], doubtful: bool) -> None:
        while waiting and place not in self.matches:
            if (known := waiting.popleft()) in self.free:
                del self.free[known]
                self.matches[place] = Match(known, doubtful)

    def _is_pending(self, place: int) -> bool:
        return self.rows[place].pending


def _amount(side: _Side) -> list[Hashable]:
    return [side.amount]


def _amount_and_id(side: _Side) -> list[Hashable]:
    return [(side.amount, side.bank_id)]


def _amount_and_words(side: _Side) -> list[Hashable]:
    return [(side.amount, word) for word in words_of(side.payee)]


def _is_own(known: Known) -> bool:
    return known.origin is Origin.SAME_SOURCE


def _match_exactly(pairing: _Pairing) -> None:
    pairing.pair(_is_own, lambda side: [(side.amount, side.bank_id, side.wording, side.pending)])
    # Ids are reissued, and shift where a bank numbers by position. A booked row cannot take a pending one here.
    pairing.pair(_is_own, lambda side: [(side.amount, side.wording, side.pending)])
    pairing.pair(lambda known: known.bank_id, _amount_and_id)
    if not pairing.free or len(pairing.matches) == len(pairing.rows):
        return

    # Across days, an id counts only if nothing shows that the bank uses it again.
    uses = Counter(row.bank_id for row in pairing.rows) | Counter(known.bank_id for known in pairing.known)
    amounts = {known.bank_id: known.amount for known in pairing.known if known.bank_id and not known.pending}
    counts_anew = any(amounts.get(row.bank_id or "", row.amount) != row.amount for row in pairing.rows) or any(
        pairing.rows[place].bank_id != found.known.bank_id for place, found in pairing.matches.items()
    )

    def is_counter(known: Known) -> bool:
        return _COUNTER.fullmatch(known.bank_id or "") is not None

    def is_unique(known: Known) -> bool:
        return bool(known.bank_id) and uses[known.bank_id] == 1

    pairing.pair(lambda known: is_unique(known) and not is_counter(known), _amount_and_id, SAME_ID_DAYS)
    if not counts_anew:
        pairing.pair(is_unique, _amount_and_id, _COUNTER_DAYS, doubtful=True)


def _match_reworded(pairing: _Pairing, span: Days) -> None:
    """The same day and amount in other words. On its first and last day, a statement may have only a part."""

    def is_booked(known: Known) -> bool:
        return _is_own(known) and not known.pending

    def is_inside(known: Known) -> bool:
        return is_booked(known) and span[0] < known.date < span[1]

    def is_booked_row(row: Incoming) -> bool:
        return not row.pending

    pairing.pair(lambda known: is_booked(known) and not known.bank_id, _amount_and_words, rows=is_booked_row)
    pairing.pair(is_inside, _amount, rows=is_booked_row, doubtful=True)


def _match_pending(pairing: _Pairing, covers: Days | None) -> None:
    def is_pending(known: Known) -> bool:
        return known.pending

    def is_gone(known: Known) -> bool:
        return known.pending and covers is not None and covers[0] <= known.date <= covers[1]

    def is_pending_row(row: Incoming) -> bool:
        return row.pending

    def direction_and_words(side: _Side) -> list[Hashable]:
        return [(side.amount < 0, word) for word in words_of(side.payee)]

    # First those that are still listed, since they are not free for a booked row to take.
    pairing.pair(is_pending, _amount_and_words, PENDING_DAYS, rows=is_pending_row)
    pairing.pair(
        lambda known: known.pending and known.bank_id and not _COUNTER.fullmatch(known.bank_id),
        lambda side: [side.bank_id],
        SAME_ID_DAYS,
    )
    pairing.pair(is_pending, _amount_and_words, PENDING_DAYS)
    pairing.pair(is_gone, direction_and_words, PENDING_DAYS, doubtful=True)  # A tip was added.
    pairing.pair(is_gone, _amount, PENDING_DAYS, doubtful=True)


def _match_loosely(pairing: _Pairing, span: Days) -> None:
    times_listed = Counter(row.amount for row in pairing.rows)

    def is_loose(known: Known) -> bool:
        if known.origin is Origin.OTHER_SOURCE and times_listed[known.amount] > 1:
            return span[0] <= known.date <= span[1]  # Else this week's daily charge would be taken for last week's.
        return known.amount in times_listed and not _is_own(known)

    pairing.pair(lambda known: known.origin is Origin.OTHER_SOURCE, _amount_and_words)
    pairing.pair(lambda known: known.origin is Origin.OTHER_SOURCE, _amount)
    pairing.pair(is_loose, _amount_and_words, NEAR_DAYS)
    pairing.pair(is_loose, _amount, NEAR_DAYS, doubtful=True)
