"""The browsers in which a user has signed in. Each has its own allowance of guesses, which no stranger can use up."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.store.sql import fetch_one, insert_row
from pursefold.store.tables.people import BrowserSession
from pursefold.store.tables.signing_in import KnownDevice
from pursefold.users.secrets import hash_of, new_secret
from pursefold.users.service import USERS, user_with

MOST_DEVICES = 20


class Device(NamedTuple):
    """Where a request comes from, and its two cookies."""

    address: str
    secret: str = ""
    session_secret: str = ""


def remember_device(caller: Caller, device: Device) -> str:
    """Returns the secret for the cookie. People who share a browser share that."""
    is_own = col(KnownDevice.user_id) == caller.user_id
    with caller.site.database.write_alone(USERS) as connection:
        is_ours = fetch_one(connection, KnownDevice, col(KnownDevice.secret_hash) == hash_of(device.secret))
        secret = device.secret if is_ours else new_secret()
        others = select(col(KnownDevice.secret_hash)).where(is_own, col(KnownDevice.secret_hash) != hash_of(secret))
        kept = others.order_by(col(KnownDevice.signed_in_at).desc()).limit(MOST_DEVICES - 1)
        connection.execute(delete(KnownDevice).where(is_own, col(KnownDevice.secret_hash).not_in(kept)))
        known = KnownDevice(secret_hash=hash_of(secret), user_id=caller.user_id, signed_in_at=clock.now())
        insert_row(connection, known)
    return secret


def known_device(connection: Connection, email: str, device: Device) -> str | None:
    """What stands for the device, if the user with this email has signed in on it."""
    user = user_with(connection, email)
    user_id, by_cookie = user.id if user else "", col(KnownDevice.secret_hash) == hash_of(device.secret)
    if known := fetch_one(connection, KnownDevice, col(KnownDevice.user_id) == user_id, by_cookie):
        return known.secret_hash
    session = fetch_one(
        connection,
        BrowserSession,
        col(BrowserSession.user_id) == user_id,
        col(BrowserSession.secret_hash) == hash_of(device.session_secret),
    )
    return session.id if session else None
