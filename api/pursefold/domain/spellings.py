"""Which names are spellings of one: they differ in spaces and punctuation, or a bank has cut one short."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from pursefold.domain.bank_words import ends_a_name, letters_of, says_nothing
from pursefold.domain.payee_names import Reading
from pursefold.domain.places import is_place

_SHORTEST_CUT_NAME = 10  # letters
_SHORTEST_NAME = 5


class Spellings:
    """Names by their letters. Of two with the same, the first counts."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, str] = {}
        for name in names:
            self._names.setdefault(_key(name), name)
        self._keys = sorted(self._names)

    def same_as(self, name: str) -> str | None:
        return self._names.get(_key(name))

    def longer_than(self, name: str) -> str | None:
        """The whole of a name that was cut, unless it could be either of two."""
        key = _key(name)
        longer = list(self._beginning_with(key)) if _is_telling(name) else []
        is_sure = longer and all(longer[-1].startswith(one) for one in longer) and longer[-1][len(key) :].isalpha()
        return self._names[longer[-1]] if is_sure else None

    def shorter_than(self, name: str) -> str | None:
        key = _key(name)
        cuts = (
            self._names.get(key[:end]) for end in range(len(key) - 1, _SHORTEST_CUT_NAME, -1) if key[end:].isalpha()
        )
        return next((cut for cut in cuts if cut and _is_telling(cut)), None)

    def without_branch(self, name: str) -> str | None:
        """The name that this one begins with, if what follows may be a district or a street."""
        words = name.split()
        for count in range(1, len(words)):
            start, rest = words[:count], words[count:]
            found = self.same_as(" ".join(start))
            is_a_name = found and len(found) >= _SHORTEST_NAME and not says_nothing(start) and not is_place(start)
            if is_a_name and not any(ends_a_name(word) or word.isdigit() for word in rest):
                return found
        return None

    def _beginning_with(self, key: str) -> Iterator[str]:
        for at in range(bisect_left(self._keys, key), len(self._keys)):
            if not self._keys[at].startswith(key):
                return
            yield self._keys[at]


def joined_names(readings: Iterable[Reading], known: Spellings) -> dict[Reading, str]:
    """The one name for each: a known one if there is any, or else the fullest among these."""
    ordered = sorted(set(readings))
    new = Spellings(reading.name for reading in ordered)

    def joined(name: str) -> str:
        key = _key(name)
        if same := known.same_as(name):
            return same
        if key not in cut:
            return new.same_as(name) or name

        def if_one(own: str, other: str | None) -> str | None:
            return other if other and (key in branches or not _differ_by_whole_words(own, other)) else None

        name = if_one(name, new.without_branch(name)) or new.same_as(name) or name
        longer = if_one(name, new.longer_than(name))
        whole = longer if longer and not new.without_branch(longer) else name
        found = known.same_as(whole) or if_one(name, known.longer_than(name))
        return found or if_one(whole, known.shorter_than(whole)) or whole

    cut = {_key(reading.name) for reading in ordered if reading.may_be_cut}
    branches = {_key(reading.name) for reading in ordered if reading.may_name_a_branch}
    return {reading: joined(reading.name) for reading in ordered}


def _differ_by_whole_words(one: str, other: str) -> bool:
    """As two people's names do, of whom one has a second surname. A trade's word shows a business."""
    shorter, longer = sorted((one.split(), other.split()), key=len)
    is_start = len(shorter) < len(longer) and _key(" ".join(longer[: len(shorter)])) == _key(" ".join(shorter))
    return is_start and not any(map(ends_a_name, longer))


def _key(name: str) -> str:
    """In other scripts a mark may be a letter, and a plus sign makes another brand."""
    letters = letters_of(name)
    return letters + "+" * name.count("+") if letters and letters.isascii() else name


def _is_telling(name: str) -> bool:
    words = name.split()
    return len(_key(name)) >= _SHORTEST_CUT_NAME and len(words) > 1 and not says_nothing(words) and not is_place(words)
