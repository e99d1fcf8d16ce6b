"""The MCP endpoint: the SDK's stateless streamable HTTP transport, around our server."""

import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from pursefold.core.caller import Caller
from pursefold.core.shares import Load, load_of
from pursefold.domain import limits
from pursefold.mcp.server import build_server
from pursefold.mcp.toolsets import TOOLS

PATH = "/mcp"


class McpEndpoint:
    """An ASGI app. `sessions.run()` must be open while it serves."""

    def __init__(self, authenticate: Callable[[Request], Awaitable[Caller]], static: Path) -> None:
        self._authenticate = authenticate
        self.sessions = StreamableHTTPSessionManager(
            build_server(_caller_of, static),
            json_response=True,
            stateless=True,
            max_request_body_size=limits.JSON_BYTES,
            # The app checks Host and Origin for all its doors.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        caller = request.state.caller = await self._authenticate(request)
        turn_for = request.app.state.turn_for
        async with turn_for(request, caller, Load.READ):  # Only the body tells what kind of call it is.
            body = await request.body()
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        async with turn_for(request, caller, _load_of(body)):
            await self.sessions.handle_request(scope, receive_again, send)


def _load_of(body: bytes) -> Load:
    if len(body) > limits.LIGHT_BODY_BYTES:
        return Load.HEAVY
    try:
        return load_of(TOOLS[json.loads(body)["params"]["name"]].operation)
    except (ValueError, LookupError, TypeError, RecursionError):  # It calls no tool, or the SDK will refuse it.
        return Load.READ


def _caller_of(context: ServerRequestContext[Any]) -> Caller:
    if context.request is None:
        raise RuntimeError("An MCP message arrived with no HTTP request")
    caller: Caller = context.request.state.caller
    return caller
