"""Trading a code or a refresh token for new tokens, and giving tokens up."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, delete, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.site import Site
from pursefold.domain.access import Access
from pursefold.domain.errors import Unauthenticated
from pursefold.store.sql import fetch_one, insert_row
from pursefold.store.tables.grants import AuthorizationCode, Grant, RefreshToken, Token
from pursefold.users.secrets import hash_of, new_secret
from pursefold.users.tokens import lock_grant

ACCESS_LIFETIME = timedelta(hours=1)
REFRESH_LIFETIME = timedelta(days=90)
# When an access token expires, a client's parallel calls each refresh with the same token.
REFRESH_GRACE = timedelta(minutes=2)

_Spendable = type[AuthorizationCode] | type[RefreshToken]


@dataclass(frozen=True)
class Credential:
    """A code or a token that has not expired, and whose it is."""

    secret_hash: str
    grant_id: str
    client_id: str | None
    resource: str | None


@dataclass(frozen=True)
class Code(Credential):
    redirect_uri: str | None
    code_challenge: str


@dataclass(frozen=True)
class Issued:
    access_token: str
    refresh_token: str
    access: Access


def find_code(site: Site, secret: str) -> Code | None:
    """A spent one too: only a request that is right in all else counts as a second use."""
    with site.database.read() as connection:
        found = _find(connection, AuthorizationCode, secret)
        code = fetch_one(connection, AuthorizationCode, col(AuthorizationCode.secret_hash) == hash_of(secret))
    if not (found and code):
        return None
    return Code(**vars(found), redirect_uri=code.redirect_uri, code_challenge=code.code_challenge)


def find_refresh_token(site: Site, secret: str) -> Credential | None:
    with site.database.read() as connection:
        return _find(connection, RefreshToken, secret)


def find_access_token(site: Site, secret: str) -> Credential | None:
    with site.database.read() as connection:
        return _find(connection, Token, secret)


def redeem_code(site: Site, code: Code) -> Issued:
    return _trade(site, AuthorizationCode, code, grace=None)


def refresh(site: Site, token: Credential) -> Issued:
    return _trade(site, RefreshToken, token, REFRESH_GRACE)


def give_up(site: Site, token: Credential) -> None:
    """An access token goes alone. A refresh token takes its whole grant with it."""
    with site.database.write() as connection:
        lock_grant(connection, token.grant_id)
        connection.execute(delete(Token).where(col(Token.secret_hash) == token.secret_hash))
        if fetch_one(connection, RefreshToken, col(RefreshToken.secret_hash) == token.secret_hash):
            connection.execute(delete(Grant).where(col(Grant.id) == token.grant_id))


def _find(connection: Connection, model: _Spendable | type[Token], secret: str) -> Credential | None:
    row = fetch_one(connection, model, col(model.secret_hash) == hash_of(secret), col(model.expires_at) > clock.now())
    grant = row and fetch_one(connection, Grant, col(Grant.id) == row.grant_id)
    return Credential(hash_of(secret), grant.id, grant.client_id, grant.resource) if grant else None


def _trade(site: Site, model: _Spendable, credential: Credential, grace: timedelta | None) -> Issued:
    """A second use after the grace means that two parties hold it. Which is the thief is unknown, so both lose it."""
    is_this = col(model.secret_hash) == credential.secret_hash
    with site.database.write() as connection:
        grant, now = lock_grant(connection, credential.grant_id), clock.now()
        row = fetch_one(connection, model, is_this)
        if grant is None or row is None:
            raise Unauthenticated("The connection was revoked. Connect again.")
        if row.spent_at is None:
            connection.execute(update(model).where(is_this).values(spent_at=now))
            return _issue(connection, grant)
        if grace and now - row.spent_at <= grace:
            return _issue(connection, grant)
        connection.execute(delete(Grant).where(col(Grant.id) == grant.id))
    raise Unauthenticated("This was used before, so the connection has been revoked. Connect again.")


def _issue(connection: Connection, grant: Grant) -> Issued:
    issued, now = Issued(new_secret("pfa_"), new_secret("pfr_"), Access(grant.access)), clock.now()
    for model in (Token, RefreshToken, AuthorizationCode):
        connection.execute(delete(model).where(col(model.grant_id) == grant.id, col(model.expires_at) <= now))
    access_end, refresh_end = now + ACCESS_LIFETIME, now + REFRESH_LIFETIME
    insert_row(connection, Token(secret_hash=hash_of(issued.access_token), grant_id=grant.id, expires_at=access_end))
    insert_row(
        connection, RefreshToken(secret_hash=hash_of(issued.refresh_token), grant_id=grant.id, expires_at=refresh_end)
    )
    connection.execute(update(Grant).where(col(Grant.id) == grant.id).values(expires_at=refresh_end))
    return issued
