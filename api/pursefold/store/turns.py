"""On SQLite, who writes next to one budget. Its other writers wait here, where they hold up no other budget."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

_WAIT_SECONDS = 600


class Turns:
    """They only spare work. What keeps a write right is the write lock, and the check of the budget's version."""

    def __init__(self, database_file: str) -> None:
        self._database_file = database_file
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    @contextmanager
    def taken(self, topic: str) -> Iterator[None]:
        """Among this process's threads, and after any other process that has it reserved."""
        with self._guard:
            lock = self._locks.setdefault(topic, threading.Lock())
        with lock:
            if self._file_of(topic).exists():
                with self.reserved(topic):
                    pass
            yield

    @contextmanager
    def reserved(self, topic: str) -> Iterator[None]:
        """Among all processes. SQLite's lock on an empty file works on every system, and ends with its process."""
        file = self._file_of(topic)
        with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)) as holder:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            try:
                yield
            finally:
                with suppress(OSError):
                    file.unlink()

    def _file_of(self, topic: str) -> Path:
        return Path(f"{self._database_file}-{topic}.lock")
