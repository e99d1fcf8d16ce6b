"""The MCP endpoint. The SDK takes a fifth of a process's memory, so it is loaded when the first agent calls."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import import_module

import anyio
from anyio.abc import TaskStatus
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from pursefold.core.caller import Caller
from pursefold.core.threads import in_worker

PATH = "/mcp"


class McpEndpoint:
    """An ASGI app. `running()` must be open while it serves."""

    def __init__(self, authenticate: Callable[[Request], Awaitable[Caller]]) -> None:
        self._authenticate = authenticate
        self._starting = anyio.Lock()
        self._handle: ASGIApp | None = None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with anyio.create_task_group() as self._tasks:
            yield
            self._tasks.cancel_scope.cancel()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        request.state.caller = await self._authenticate(request)
        async with self._starting:
            handle = self._handle = self._handle or await self._tasks.start(_run_the_sdk)
        await handle(scope, receive, send)


async def _run_the_sdk(task_status: TaskStatus[ASGIApp]) -> None:
    sessions = await in_worker(lambda: import_module("pursefold.mcp.sessions").session_manager())
    async with sessions.run():
        task_status.started(sessions.handle_request)
        await anyio.sleep_forever()
