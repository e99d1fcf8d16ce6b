"""Credentials at rest: AES-256-GCM under a key that is derived from the installation's secret."""

import base64
import json
import secrets
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.protocol import Credentials
from pursefold.core.site import Site
from pursefold.domain.messages import Message, message
from pursefold.store.tables.banks import BankLink

_NONCE_BYTES = 12
_SHORTEST_SECRET = 8


def seal(site: Site, link_id: str, credentials: Credentials) -> str:
    """Bound to the link, so that a copy in another's row does not open."""
    nonce = secrets.token_bytes(_NONCE_BYTES)
    sealed = _cipher(site).encrypt(nonce, json.dumps(dict(credentials)).encode(), link_id.encode())
    return base64.b64encode(nonce + sealed).decode()


def unseal(site: Site, link: BankLink) -> Credentials:
    sealed = base64.b64decode(link.sealed_credentials)
    try:
        plain = _cipher(site).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], link.id.encode())
    except InvalidTag:
        raise BankError(
            SyncError.CREDENTIALS,
            message("The stored credentials cannot be read, because this server has another secret key."),
        ) from None
    credentials: Credentials = json.loads(plain)
    return credentials


def without_secrets(said: Message, credentials: Credentials) -> Message:
    """A provider's words, which are among the parameters, may repeat what it was sent."""

    def masked(value: Any) -> Any:
        if isinstance(value, Message):
            return without_secrets(value, credentials)
        if isinstance(value, list):
            return list(map(masked, value))
        for secret in credentials.values():
            if isinstance(value, str) and len(secret) >= _SHORTEST_SECRET:
                value = value.replace(secret, "…")
        return value

    return Message(said.code, {name: masked(value) for name, value in said.params.items()}, said.plural)


def _cipher(site: Site) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, salt=None, info=b"bank credentials").derive(site.settings.secret.encode()))
