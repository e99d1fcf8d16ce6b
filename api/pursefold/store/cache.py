"""A process's memory of what it derived from a budget, good for one version of that budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")

_MOST_ENTRIES = 256


class Version(NamedTuple):
    number: int
    stamp: str | None


class Entry(NamedTuple, Generic[T]):
    version: Version
    value: T


class VersionedCache:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, Entry[Any]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, version: Version, renew: Callable[[Entry[T] | None], T]) -> T:
        """`renew` is handed what was kept for another version, if anything."""
        with self._lock:
            entry = self._entries.get(key)
        value: T = entry.value if entry and entry.version == version else renew(entry)
        with self._lock:
            self._entries[key] = Entry(version, value)
            self._entries.move_to_end(key)
            if len(self._entries) > _MOST_ENTRIES:
                self._entries.popitem(last=False)
        return value
