"""Checking, changing and resetting a password."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Connection, delete, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.models import Request
from pursefold.core.site import Site
from pursefold.domain.errors import Forbidden, NotFound, Unauthenticated
from pursefold.store.sql import insert_row
from pursefold.store.tables.people import User
from pursefold.store.tables.signing_in import ResetLink
from pursefold.users.connections import end_connected
from pursefold.users.devices import Device
from pursefold.users.factors import Proof, check_proof, factors_of
from pursefold.users.pending_steps import end_steps_of
from pursefold.users.secrets import hash_of, hash_password, is_password, new_secret
from pursefold.users.service import USERS, Password, user_with
from pursefold.users.sessions import end_sessions_but
from pursefold.users.throttle import Guess, counted_attempt, forget_failures

RESET_PATH = "/reset"
RESET_LINK_LIFETIME = timedelta(hours=24)


class NewPassword(Request):
    password: Password


def require_password_sign_in(site: Site) -> None:
    if not site.settings.password_sign_in:
        raise Forbidden("Passwords are turned off on this server. Sign in with a provider.")


def caller_for_password(site: Site, email: str, password: str, device: Device) -> Caller:
    """An unknown email takes as long, and gets the same answer, as a wrong password."""
    require_password_sign_in(site)
    with counted_attempt(site, Guess.PASSWORD, email, device):
        with site.database.read() as connection:
            user = user_with(connection, email)
        if not is_password(user.password_hash if user else None, password) or user is None:
            raise Unauthenticated("The email or the password is wrong.")
    return Caller(site, user.id, user.email)


def change_password(caller: Caller, request: NewPassword, session_secret: str, kept: Collection[str]) -> None:
    """Ends the user's other sessions, and all that is connected but what has an id in `kept`."""
    require_password_sign_in(caller.site)
    caller.require_fresh_sign_in()
    password_hash = hash_password(request.password)
    with caller.site.database.write_alone(USERS) as connection:
        _start_afresh(connection, caller, password_hash, session_secret, kept)


def reset_password(caller: Caller, request: NewPassword) -> None:
    """For whoever runs the server."""
    caller.require_person()
    password_hash = hash_password(request.password)
    with caller.site.database.write_alone(USERS) as connection:
        _start_afresh(connection, caller, password_hash)


def make_reset_link(caller: Caller) -> str:
    """For whoever runs the server."""
    caller.require_person()
    with caller.site.database.write_alone(USERS) as connection:
        return caller.site.settings.public_url + replace_reset_link(connection, caller.user_id, made_by=None)


def replace_reset_link(connection: Connection, user_id: str, made_by: str | None) -> str:
    """Returns the link's path."""
    secret, expires_at = new_secret(), clock.now() + RESET_LINK_LIFETIME
    connection.execute(delete(ResetLink).where(col(ResetLink.user_id) == user_id))
    insert_row(
        connection, ResetLink(user_id=user_id, secret_hash=hash_of(secret), made_by=made_by, expires_at=expires_at)
    )
    return f"{RESET_PATH}?code={secret}"


def reset_link_holder(site: Site, code: str) -> Caller:
    with site.database.read() as connection:
        return _holder(site, connection, code)


def use_reset_link(site: Site, code: str, request: NewPassword | None, proof: Proof, device: Device) -> Caller:
    """With no new password it only lets the user in, who can then link a provider."""
    holder = reset_link_holder(site, code)
    if factors_of(holder).total:  # The link replaces only the password, so it alone changes nothing.
        check_proof(holder, proof, device)
    password_hash = hash_password(request.password) if request else None
    with site.database.write_alone(USERS) as connection:
        caller = _holder(site, connection, code)
        _start_afresh(connection, caller, password_hash)
        return caller


def _holder(site: Site, connection: Connection, code: str) -> Caller:
    user = connection.execute(
        select(col(User.id), col(User.email))
        .join(ResetLink, col(ResetLink.user_id) == User.id)
        .where(col(ResetLink.secret_hash) == hash_of(code), col(ResetLink.expires_at) > clock.now())
    ).first()
    if user is None:
        raise NotFound("This link has expired or was already used. Ask an administrator for a new one.")
    return Caller(site, user.id, user.email)


def _start_afresh(
    connection: Connection,
    caller: Caller,
    password_hash: str | None,
    kept_session: str = "",
    kept: Collection[str] = (),
) -> None:
    """Whoever knew the old password, or holds a link to reset it, is out, with whatever they made meanwhile."""
    connection.execute(update(User).where(col(User.id) == caller.user_id).values(password_hash=password_hash))
    for whose in (ResetLink.user_id, ResetLink.made_by):
        connection.execute(delete(ResetLink).where(col(whose) == caller.user_id))
    end_steps_of(connection, caller.user_id)
    end_connected(connection, caller.user_id, kept)
    end_sessions_but(connection, caller, kept_session)
    forget_failures(connection, Guess.PASSWORD, caller.email)
