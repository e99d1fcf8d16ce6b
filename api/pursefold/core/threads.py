"""How an asynchronous door calls the service layer: whole, in one worker thread."""

from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

T = TypeVar("T")

_WRITER_THREADS = 40
_writers: RunVar[CapacityLimiter] = RunVar("writers")


async def in_worker(work: Callable[[], T], *, writes: bool = False) -> T:
    """Writers have threads of their own, so that reads go on while they queue for a lock."""
    if not writes:
        return await to_thread.run_sync(work)
    if _writers.get(None) is None:
        _writers.set(CapacityLimiter(_WRITER_THREADS))
    return await to_thread.run_sync(work, limiter=_writers.get())
