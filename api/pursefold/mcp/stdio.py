"""MCP on standard input and output, for a client that starts the process itself."""

from pathlib import Path

from mcp.server.stdio import stdio_server

from pursefold.core.site import Site
from pursefold.mcp.server import build_server
from pursefold.users.tokens import caller_for_token


async def serve_stdio(site: Site, token: str, static: Path) -> None:
    """Until the input ends. The token is checked on every request, so revoking it takes effect at once."""
    server = build_server(lambda _: caller_for_token(site, token), static)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
