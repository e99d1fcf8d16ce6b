"""Keeping a link's credentials secret, at rest and in messages."""

from typing import Any

from pursefold.banks.errors import BankError, SyncError
from pursefold.banks.protocol import Credentials
from pursefold.core.sealing import seal_fields, unseal_fields
from pursefold.core.site import Site
from pursefold.domain.messages import Message, message
from pursefold.store.tables.banks import BankLink

_PURPOSE = "bank credentials"
_SHORTEST_SECRET = 8


def seal(site: Site, link_id: str, credentials: Credentials) -> str:
    return seal_fields(site, _PURPOSE, link_id, credentials)


def unseal(site: Site, link: BankLink) -> Credentials:
    credentials = unseal_fields(site, _PURPOSE, link.id, link.sealed_credentials)
    if credentials is None:
        raise BankError(
            SyncError.CREDENTIALS,
            message("The stored credentials cannot be read, because this server has another secret key."),
        )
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
