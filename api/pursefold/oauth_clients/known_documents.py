"""What some apps' documents say, for when they cannot be fetched: claude.ai answers 403 to many data centres."""

from pursefold.oauth_clients.metadata import NO_PROOF, ClientMetadata


def _public_client(name: str, *redirect_uris: str) -> ClientMetadata:
    return ClientMetadata(client_name=name, redirect_uris=list(redirect_uris), token_endpoint_auth_method=NO_PROOF)


KNOWN_DOCUMENTS = {
    "https://claude.ai/oauth/mcp-oauth-client-metadata": _public_client(
        "Claude", "https://claude.ai/api/mcp/auth_callback"
    ),
    "https://claude.ai/oauth/claude-code-client-metadata": _public_client(
        "Claude Code", "http://localhost/callback", "http://127.0.0.1/callback"
    ),
}
