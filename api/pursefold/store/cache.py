"""A process's memory of what it derived from a budget, good for one version of that budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

_MOST_ENTRIES = 256


class VersionedCache:
    def __init__(self) -> None:
        self._entries: OrderedDict[Hashable, tuple[int, Any]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, version: int, compute: Callable[[], T]) -> T:
        with self._lock:
            entry = self._entries.get(key)
        value: T = entry[1] if entry and entry[0] == version else compute()
        with self._lock:
            self._entries[key] = (version, value)
            self._entries.move_to_end(key)
            if len(self._entries) > _MOST_ENTRIES:
                self._entries.popitem(last=False)
        return value
