"""Our addresses, and the documents that list them. All are built from the base URL, never from a request."""

from typing import Any

from authlib.common.security import is_secure_transport
from pydantic import AnyHttpUrl, ValidationError

from pursefold.domain.access import Access
from pursefold.domain.messages import message
from pursefold.oauth_clients.metadata import AUTH_METHODS
from pursefold.settings import Settings
from pursefold.users.tokens import Resource

AUTHORIZE_PATH = "/oauth/authorize"
TOKEN_PATH = "/oauth/token"  # noqa: S105
REGISTER_PATH = "/oauth/register"
REVOKE_PATH = "/oauth/revoke"
SERVER_METADATA_PATH = "/.well-known/oauth-authorization-server"
RESOURCE_METADATA_PATH = "/.well-known/oauth-protected-resource"

GRANT_TYPES = ["authorization_code", "refresh_token"]
SIGNING_ALGORITHMS = ["RS256", "PS256", "ES256"]
NEEDS_HTTPS = message(
    "OAuth needs https. Serve Pursefold behind a TLS proxy, and set PURSEFOLD_BASE_URL to its address."
)


def is_available(settings: Settings) -> bool:
    """Over https, or on loopback."""
    return is_secure_transport(settings.public_url)


def resource_named(settings: Settings, text: str) -> Resource | None:
    """The case of scheme and host, a default port and a trailing slash do not count."""
    try:
        address = str(AnyHttpUrl(text)).removesuffix("/")
    except ValidationError:
        return None
    return next((one for one in Resource if address == str(AnyHttpUrl(settings.public_url + one))), None)


def resource_metadata(settings: Settings, resource: Resource) -> dict[str, Any]:
    """RFC 9728."""
    return {
        "resource": settings.public_url + resource,
        "resource_name": "Pursefold",
        "authorization_servers": [settings.public_url],
        "scopes_supported": list(Access),
        "bearer_methods_supported": ["header"],
    }


def server_metadata(settings: Settings) -> dict[str, Any]:
    """RFC 8414."""
    issuer = settings.public_url
    return {
        "issuer": issuer,
        "authorization_endpoint": issuer + AUTHORIZE_PATH,
        "token_endpoint": issuer + TOKEN_PATH,
        "registration_endpoint": issuer + REGISTER_PATH,
        "revocation_endpoint": issuer + REVOKE_PATH,
        "scopes_supported": list(Access),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "token_endpoint_auth_signing_alg_values_supported": SIGNING_ALGORITHMS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_signing_alg_values_supported": SIGNING_ALGORITHMS,
        "client_id_metadata_document_supported": settings.client_documents,
        "authorization_response_iss_parameter_supported": True,
    }
