"""What it takes to check a client's signature: its public keys, and the assertions that it has used."""

import logging
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel, ValidationError
from sqlalchemy import delete, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.errors import Unauthenticated
from pursefold.domain.text import quoted
from pursefold.oauth_clients.documents import PAUSE_BETWEEN_FETCHES, fetch_json
from pursefold.oauth_clients.registration import Client, was_allowed
from pursefold.outbound import FetchFailed
from pursefold.store.sql import fetch_one, insert_row
from pursefold.store.tables.grants import OAuthClient, SpentAssertion
from pursefold.users.secrets import hash_of

_log = logging.getLogger(__name__)

_KEYS_BYTES = 64 * 1024
_KEYS_LIFETIME = timedelta(hours=1)
_LONGEST_ASSERTION = timedelta(days=1)


class _KeySet(BaseModel):
    keys: list[dict[str, Any]]


def public_keys(site: Site, client: Client, key_id: object) -> dict[str, Any]:
    """The client's JSON Web Key Set. Until a person allows a client, it cannot make the server fetch one."""
    if not was_allowed(client):
        raise Unauthenticated("Nobody has allowed this client yet.")
    keys = client.jwks
    if client.jwks_uri and _is_due(client, key_id):
        keys = _fetch_keys(client.jwks_uri) or keys
        with site.database.write() as connection:
            this_client = update(OAuthClient).where(col(OAuthClient.id) == client.id)
            connection.execute(this_client.values(jwks=keys, jwks_fetched_at=clock.now()))
    if not keys:
        raise Unauthenticated("The client's keys could not be fetched.")
    return keys


def spend_assertion(site: Site, client_id: str, assertion_id: str, valid_until: float) -> bool:
    """Whether this is its first use. `valid_until` is in seconds since 1970."""
    now, id_hash = clock.now(), hash_of(f"{client_id} {assertion_id}")
    if not valid_until <= (now + _LONGEST_ASSERTION).timestamp():
        raise Unauthenticated("An assertion must expire within a day.")
    with site.database.write_alone("assertions") as connection:
        connection.execute(delete(SpentAssertion).where(col(SpentAssertion.expires_at) < now))
        if fetch_one(connection, SpentAssertion, col(SpentAssertion.id_hash) == id_hash):
            return False
        insert_row(connection, SpentAssertion(id_hash=id_hash, expires_at=datetime.fromtimestamp(valid_until, UTC)))
    return True


def _is_due(client: Client, key_id: object) -> bool:
    """An unknown key id may mean that the client has a new key. It may also be made up, hence the pause."""
    if client.jwks_fetched_at is None:
        return True
    is_known = client.jwks and (key_id is None or any(key.get("kid") == key_id for key in client.jwks["keys"]))
    return clock.now() - client.jwks_fetched_at >= (_KEYS_LIFETIME if is_known else PAUSE_BETWEEN_FETCHES)


def _fetch_keys(url: str) -> dict[str, Any] | None:
    try:
        return _KeySet.model_validate_json(fetch_json(url, _KEYS_BYTES).body).model_dump()
    except FetchFailed as error:
        cause = str(error)
    except ValidationError:
        cause = "the reply is no JSON Web Key Set"
    _log.warning("OAuth refused the client keys %s: %s", quoted(url.partition("?")[0][:200]), cause)
    return None
