"""Being signed in to the dashboard."""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlmodel import col

from pursefold.domain.ids import new_id
from pursefold.services.core import clock
from pursefold.services.core.caller import Caller
from pursefold.services.core.site import Site
from pursefold.services.people.secrets import hash_of, new_secret
from pursefold.store.sql import insert_row
from pursefold.store.tables.people import BrowserSession, User

SESSION_LIFETIME = timedelta(days=30)


def start_session(caller: Caller) -> str:
    """Returns the secret for the cookie."""
    caller.require_person()
    secret, now = new_secret(), clock.now()
    session = BrowserSession(
        id=new_id("s"),
        secret_hash=hash_of(secret),
        user_id=caller.user_id,
        created_at=now,
        expires_at=now + SESSION_LIFETIME,
    )
    with caller.site.database.write() as connection:
        connection.execute(delete(BrowserSession).where(col(BrowserSession.expires_at) <= now))
        insert_row(connection, session)
    return secret


def caller_for_session(site: Site, secret: str) -> Caller | None:
    statement = (
        select(col(User.id), col(User.email))
        .join(BrowserSession, col(BrowserSession.user_id) == User.id)
        .where(col(BrowserSession.secret_hash) == hash_of(secret), col(BrowserSession.expires_at) > clock.now())
    )
    with site.database.read() as connection:
        user = connection.execute(statement).first()
    return Caller(site, user.id, user.email) if user else None


def end_session(site: Site, secret: str) -> None:
    with site.database.write() as connection:
        connection.execute(delete(BrowserSession).where(col(BrowserSession.secret_hash) == hash_of(secret)))
