"""A write that holds only while the budget is as its sender saw it, like HTTP's If-Match."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from pursefold.core.change import Change
from pursefold.core.context import Context
from pursefold.domain.errors import Outdated, Refusal
from pursefold.domain.messages import Message


def etag(state: Any) -> str:
    """Stands for a state: anything that Pydantic can write as JSON."""
    return hashlib.sha256(to_json(state)).hexdigest()[:16]


@dataclass(frozen=True)
class Precondition:
    seen: str
    """The `etag` of the state that the sender saw. If it is blank, any state will do."""
    read: Callable[[Context], Any]
    explain: Callable[[Any], Message]
    """Is given the state as it is now."""
    may_overwrite: bool = True
    """False where the sender must look at a new preview first."""

    @contextmanager
    def checked(self, change: Change) -> Iterator[None]:
        """Around a write. An edit that changes nothing loses nothing, so it passes whatever was seen."""
        if not self.seen or etag(state := self.read(change)) == self.seen:
            yield
            return
        outdated = Outdated(self.explain(state), etag(state) if self.may_overwrite else None)
        if not self.may_overwrite:
            raise outdated
        try:
            yield
        except Refusal:
            raise outdated from None
        if change.has_written:
            raise outdated
