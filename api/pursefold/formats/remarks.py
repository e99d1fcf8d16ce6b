"""What an import altered or left out, counted by kind, with the first few examples of each."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum

_EXAMPLES_KEPT = 5
_EXAMPLE_CHARACTERS = 200


class RemarkKind(Enum):
    """Subclassed by each step of an import. A member's name is its code, and its value tells the user."""


class Remarks:
    def __init__(self) -> None:
        self._counts: Counter[RemarkKind] = Counter()
        self._examples: defaultdict[RemarkKind, list[str]] = defaultdict(list)

    def add(self, kind: RemarkKind, example: str | None = None, count: int = 1) -> None:
        self._counts[kind] += count
        examples = self._examples[kind]
        if example and len(examples) < _EXAMPLES_KEPT:
            shown = example if len(example) <= _EXAMPLE_CHARACTERS else example[: _EXAMPLE_CHARACTERS - 1] + "…"
            if shown not in examples:
                examples.append(shown)

    def __contains__(self, kind: RemarkKind) -> bool:
        return self._counts[kind] > 0

    def __iter__(self) -> Iterator[tuple[RemarkKind, int, list[str]]]:
        return ((kind, count, self._examples[kind]) for kind, count in self._counts.items() if count)
