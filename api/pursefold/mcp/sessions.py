"""The SDK's stateless streamable HTTP transport, around our server."""

from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from pursefold.core.caller import Caller
from pursefold.domain import limits
from pursefold.mcp.server import build_server


def session_manager() -> StreamableHTTPSessionManager:
    return StreamableHTTPSessionManager(
        build_server(_caller_of),
        json_response=True,
        stateless=True,
        max_request_body_size=limits.JSON_BYTES,
        # The app checks Host and Origin for all its doors.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )


def _caller_of(context: ServerRequestContext[Any]) -> Caller:
    if context.request is None:
        raise RuntimeError("An MCP message arrived with no HTTP request")
    caller: Caller = context.request.state.caller
    return caller
