"""Stored clients, and dynamic registration (RFC 7591)."""

import hmac
from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, or_, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.ids import new_id
from pursefold.oauth_clients.metadata import SECRET_METHODS, client_fields, parse_metadata
from pursefold.store.sql import fetch_one, insert_row
from pursefold.store.tables.grants import OAuthClient
from pursefold.users.secrets import hash_of, new_secret

Client = OAuthClient

# Anyone may register, so what no person has allowed is kept for a while only, and only so much of it.
UNUSED_LIFETIME = timedelta(days=7)
MOST_UNUSED = 5_000


class Registration(NamedTuple):
    client: Client
    secret: str | None


def register_client(site: Site, body: bytes) -> Registration:
    fields = client_fields(parse_metadata(body), may_have_secret=True)
    secret = new_secret("pfs_") if set(fields["auth_methods"]) & set(SECRET_METHODS) else None
    client = OAuthClient(
        id=new_id("oc"), secret_hash=secret and hash_of(secret), expires_at=clock.now() + UNUSED_LIFETIME, **fields
    )
    with site.database.write_alone("clients") as connection:
        insert_row(connection, client)
        sweep_unused(connection)
    return Registration(client, secret)


def stored_client(site: Site, client_id: str) -> Client | None:
    if not client_id.isprintable():
        return None
    is_live = or_(col(OAuthClient.expires_at).is_(None), col(OAuthClient.expires_at) > clock.now())
    with site.database.read() as connection:
        return fetch_one(connection, OAuthClient, col(OAuthClient.id) == client_id, is_live)


def was_allowed(client: Client) -> bool:
    return client.expires_at is None


def has_secret(client: Client, secret: str) -> bool:
    return hmac.compare_digest(client.secret_hash or "", hash_of(secret))


def may_prove_itself_by(client: Client, method: str) -> bool:
    """A secret counts in the header or in the body, whichever way the client said that it would send it."""
    return client.secret_hash is not None if method in SECRET_METHODS else method in client.auth_methods


def sweep_unused(connection: Connection) -> None:
    expires_at = col(OAuthClient.expires_at)
    surplus = select(col(OAuthClient.id)).where(expires_at.is_not(None)).order_by(expires_at.desc()).offset(MOST_UNUSED)
    connection.execute(delete(OAuthClient).where(expires_at <= clock.now()))
    connection.execute(delete(OAuthClient).where(col(OAuthClient.id).in_(surplus)))
