"""Secrets at rest: AES-256-GCM under keys that are derived from the installation's secret, one for each purpose."""

import base64
import json
import secrets
from collections.abc import Mapping

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from pursefold.core.site import Site

_NONCE_BYTES = 12


def derived_key(site: Site, purpose: str) -> bytes:
    return HKDF(SHA256(), 32, salt=None, info=purpose.encode()).derive(site.settings.secret.encode())


def seal_fields(site: Site, purpose: str, row_id: str, fields: Mapping[str, str]) -> str:
    """Bound to the row, so that a copy in another does not open."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = AESGCM(derived_key(site, purpose)).encrypt(nonce, json.dumps(dict(fields)).encode(), row_id.encode())
    return base64.b64encode(nonce + sealed).decode()


def unseal_fields(site: Site, purpose: str, row_id: str, stored: str) -> dict[str, str] | None:
    """None if they were sealed under another secret key."""
    sealed = base64.b64decode(stored)
    try:
        plain = AESGCM(derived_key(site, purpose)).decrypt(
            sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], row_id.encode()
        )
    except InvalidTag:
        return None
    fields: dict[str, str] = json.loads(plain)
    return fields
