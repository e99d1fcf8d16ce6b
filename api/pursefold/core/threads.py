"""How an asynchronous door calls the service layer: whole, in one worker thread."""

from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import partial, wraps
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from pursefold.core.shares import heavy_job

T = TypeVar("T")

_WRITER_THREADS = 40
_writers: RunVar[CapacityLimiter] = RunVar("writers")


async def in_worker(work: Callable[[], T], *, writes: bool = False, is_quick: bool = False) -> T:
    """Writers have threads of their own, so that reads go on while they queue for a lock.

    In a heavy request, work that is not quick first waits for a place among the process's heavy jobs.
    """
    if _writers.get(None) is None:
        _writers.set(CapacityLimiter(_WRITER_THREADS))
    async with nullcontext() if is_quick else heavy_job():
        return await to_thread.run_sync(work, limiter=_writers.get() if writes else None)


def run_in_worker(handler: Callable[..., T], *, writes: bool = False) -> Callable[..., Awaitable[T]]:
    """For a route's plain function, which FastAPI would run in any of the readers' threads."""

    @wraps(handler)
    async def handle(**arguments: Any) -> T:
        return await in_worker(partial(handler, **arguments), writes=writes)

    return handle


async def in_own_thread(work: Callable[[], T]) -> T:
    """For what must not wait behind requests. The caller bounds how many of these run at once."""
    return await to_thread.run_sync(work, limiter=CapacityLimiter(1))
