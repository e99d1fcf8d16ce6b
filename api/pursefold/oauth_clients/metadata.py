"""What a client says of itself, in a registration or a document. What we cannot use is dropped, not refused."""

from typing import Any

from pydantic import BaseModel, ValidationError

from pursefold.core.faults import describe_faults
from pursefold.core.models import checked_name
from pursefold.domain.errors import InvalidInput, TooLarge
from pursefold.oauth_clients import redirects

METADATA_BYTES = 16 * 1024
NO_PROOF, SIGNED = "none", "private_key_jwt"
SECRET_METHODS = ("client_secret_basic", "client_secret_post")
AUTH_METHODS = (SIGNED, *SECRET_METHODS, NO_PROOF)
_NAME_CHARACTERS = 80


class NoUsableRedirect(InvalidInput):
    pass


class ClientMetadata(BaseModel):
    client_id: str | None = None
    client_secret: str | None = None
    client_name: str | None = None
    redirect_uris: list[str] = []
    grant_types: list[str] | None = None
    token_endpoint_auth_method: str | None = None
    token_endpoint_auth_methods_supported: list[str] | None = None
    jwks: dict[str, Any] | None = None
    jwks_uri: str | None = None


def parse_metadata(body: bytes) -> ClientMetadata:
    if len(body) > METADATA_BYTES:
        raise TooLarge("Client metadata may be at most {kilobytes} kB.", kilobytes=METADATA_BYTES // 1024)
    try:
        metadata = ClientMetadata.model_validate_json(body)
    except ValidationError as error:
        raise InvalidInput(describe_faults(error.errors())) from None
    if metadata.grant_types and "authorization_code" not in metadata.grant_types:
        raise InvalidInput("grant_types must include authorization_code. For a script, use a personal token.")
    if metadata.jwks_uri and not (metadata.jwks_uri.startswith("https:") and redirects.is_usable(metadata.jwks_uri)):
        raise InvalidInput("jwks_uri must be an https address.")
    return metadata


def client_fields(metadata: ClientMetadata, *, may_have_secret: bool) -> dict[str, Any]:
    """The columns of the client that this describes."""
    uris = [uri for uri in dict.fromkeys(metadata.redirect_uris) if redirects.is_usable(uri)]
    if not uris:
        raise NoUsableRedirect("redirect_uris needs an https address, an http one on loopback, or an app's own scheme.")
    return {
        "name": _display_name(metadata.client_name or ""),
        "redirect_uris": uris,
        "auth_methods": _auth_methods(metadata, may_have_secret),
        "jwks": None if metadata.jwks_uri else metadata.jwks,
        "jwks_uri": metadata.jwks_uri,
    }


def _auth_methods(metadata: ClientMetadata, may_have_secret: bool) -> list[str]:
    """Every method that both sides know, the client's favourite first."""
    usable = [NO_PROOF, *(SECRET_METHODS if may_have_secret else ())]
    if metadata.jwks or metadata.jwks_uri:
        usable.append(SIGNED)
    named = [metadata.token_endpoint_auth_method, *(metadata.token_endpoint_auth_methods_supported or [])]
    if not any(named):
        return [SECRET_METHODS[0] if may_have_secret else NO_PROOF]  # The first is RFC 7591's default.
    methods = [method for method in dict.fromkeys(named) if method and method in usable]
    if not methods:
        raise InvalidInput(
            "token_endpoint_auth_method must be one of {usable}; {signed} needs keys.", usable=usable, signed=SIGNED
        )
    return methods


def _display_name(text: str) -> str:
    """A stranger's text, without the invisible characters that could reorder the words around it."""
    visible = "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
    try:
        return checked_name(visible[:_NAME_CHARACTERS])
    except ValueError:
        return "Unnamed app"
