"""Each sender's share of one process. A sender is a user, or the address of someone who is not signed in.

A request waits for its turn before its body is read, and holds no thread or connection meanwhile. It then uses one
thread at a time, so the turns bound a sender's threads and connections too.
"""

from collections.abc import AsyncIterator, Callable, Hashable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from contextvars import ContextVar
from enum import StrEnum
from functools import partial
from typing import Any

from anyio import Semaphore, move_on_after

from pursefold.core.operation import Kind, Operation
from pursefold.domain import limits
from pursefold.domain.errors import TooOften
from pursefold.domain.messages import Message, message

# They read a file, or all of a budget's transactions.
HEAVY_OPERATIONS = {
    *("import_budget", "import_statement", "import_statements", "preview_statement"),
    *("add_attachment", "get_attachment", "read_receipt"),
    *("preview_rules", "run_rules", "repair_totals"),
}

_TOO_MANY = message("Too many of your requests are under way, so this one was not begun. Try again in a moment.")
_TOO_MANY_HEAVY = message(
    "Too many of your imports, exports, uploads or runs of rules are under way, so this one was not begun. "
    "Try again when they are done."
)
_SERVER_IS_BUSY = message("The server is busy with other imports and exports. Try again in a minute.")

_Wait = Callable[[], AbstractAsyncContextManager[None]]
_wait_for_heavy_job: ContextVar[_Wait] = ContextVar("wait_for_heavy_job", default=nullcontext)


class Load(StrEnum):
    """Each kind has its own turns, so that a user's pages open while their writes or imports wait."""

    READ = "read"
    WRITE = "write"
    CALLS_OUT = "calls_out"  # It mostly waits for a bank.
    HEAVY = "heavy"


def load_of(operation: Operation[Any, Any]) -> Load:
    if operation.name in HEAVY_OPERATIONS:
        return Load.HEAVY
    if operation.kind is Kind.CALLS_OUT:
        return Load.CALLS_OUT
    return Load.WRITE if operation.writes else Load.READ


class FairQueue:
    """So many at once for each key, in the order of their arrival. Only the keys in use are remembered."""

    def __init__(self, at_once: int, most_waiting: int, refusal: Message = _TOO_MANY, retry_seconds: int = 1) -> None:
        self._at_once, self._most_waiting = at_once, most_waiting
        self._refusal = partial(TooOften, refusal, retry_seconds)
        self._places: dict[Hashable, Semaphore] = {}
        self.under_way: dict[Hashable, int] = {}  # with those that wait

    @asynccontextmanager
    async def take(self, key: Hashable = None) -> AsyncIterator[None]:
        if key not in self.under_way:
            self._places[key], self.under_way[key] = Semaphore(self._at_once, fast_acquire=True), 0
        if self.under_way[key] >= self._at_once + self._most_waiting:
            raise self._refusal()
        self.under_way[key] += 1
        try:
            await self._wait_for(places := self._places[key])
            try:
                yield
            finally:
                places.release()
        finally:
            self.under_way[key] -= 1
            if not self.under_way[key]:
                del self._places[key], self.under_way[key]

    async def _wait_for(self, places: Semaphore) -> None:
        if places.value:
            return places.acquire_nowait()
        with move_on_after(limits.SECONDS_WAITING):
            return await places.acquire()
        raise self._refusal()


class Shares:
    def __init__(self) -> None:
        self.queues = {
            Load.READ: FairQueue(limits.READS_AT_ONCE, limits.REQUESTS_WAITING),
            Load.WRITE: FairQueue(limits.WRITES_AT_ONCE, limits.REQUESTS_WAITING),
            Load.CALLS_OUT: FairQueue(limits.WRITES_AT_ONCE, limits.HEAVY_REQUESTS_WAITING, retry_seconds=10),
            # Two, so that one can be worked on while the other's file arrives.
            Load.HEAVY: FairQueue(2, limits.HEAVY_REQUESTS_WAITING, _TOO_MANY_HEAVY, 10),
        }
        self._own_heavy_job = FairQueue(1, limits.HEAVY_REQUESTS_WAITING, _TOO_MANY_HEAVY, 10)
        self.heavy_jobs = FairQueue(limits.HEAVY_JOBS_AT_ONCE, limits.REQUESTS_WAITING, _SERVER_IS_BUSY, 60)
        self._by_secret = FairQueue(1, limits.LOOK_UPS_WAITING)
        self._by_address = FairQueue(limits.LOOK_UPS_AT_ONCE, limits.LOOK_UPS_WAITING)

    @asynccontextmanager
    async def turn(self, sender: str, load: Load) -> AsyncIterator[None]:
        async with self.queues[load].take(sender):
            token = _wait_for_heavy_job.set(partial(self._heavy_job, sender) if load is Load.HEAVY else nullcontext)
            try:
                yield
            finally:
                _wait_for_heavy_job.reset(token)

    @asynccontextmanager
    async def look_up(self, address: str, secret: str) -> AsyncIterator[None]:
        """A turn to find out whose token or session this is. One user's flood leaves room for others at the address."""
        async with self._by_secret.take(secret), self._by_address.take(address):
            yield

    @asynccontextmanager
    async def _heavy_job(self, sender: str) -> AsyncIterator[None]:
        async with self._own_heavy_job.take(sender), self.heavy_jobs.take():
            yield


def heavy_job() -> AbstractAsyncContextManager[None]:
    """In a heavy request, a place among the process's heavy jobs. It is not held while a slow sender's file arrives."""
    return _wait_for_heavy_job.get()()
