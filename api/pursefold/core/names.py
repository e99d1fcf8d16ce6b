"""What the names in a write meant, so that a proposal acts later on the rows that it was made for."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from pursefold.core.context import NamedT


class NameMemory:
    def __init__(self) -> None:
        self.pinned: Mapping[str, Sequence[str]] = {}
        self._answers: dict[str, set[tuple[str, ...]]] = defaultdict(set)

    def look_up(
        self, name: str, by_name: Callable[[], list[NamedT]], by_ids: Callable[[Sequence[str]], list[NamedT]]
    ) -> list[NamedT]:
        found = by_ids(self.pinned[name]) if name in self.pinned else by_name()
        self._answers[name].add(tuple(row.id for row in found))
        return found

    def steady(self) -> dict[str, list[str]]:
        """The names that meant the same rows throughout. A batch can make a name mean first one row, then another."""
        return {
            name: list(ids) for name, answers in self._answers.items() for ids in answers if ids and len(answers) == 1
        }
