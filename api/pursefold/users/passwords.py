"""Checking, changing and resetting a password."""

from datetime import timedelta

from sqlalchemy import Connection, delete, select, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.models import Request
from pursefold.core.site import Site
from pursefold.domain.errors import Forbidden, InvalidInput, NotFound, Unauthenticated
from pursefold.store.sql import insert_row
from pursefold.store.tables.people import User
from pursefold.store.tables.signing_in import ResetLink
from pursefold.users.secrets import hash_of, hash_password, is_password, new_secret
from pursefold.users.service import USERS, Password, user_in_person, user_with
from pursefold.users.sessions import end_sessions_but
from pursefold.users.throttle import counted_attempt, forget_failures

RESET_PATH = "/reset"
RESET_LINK_LIFETIME = timedelta(hours=24)


class NewPassword(Request):
    password: Password


def require_password_sign_in(site: Site) -> None:
    if not site.settings.password_sign_in:
        raise Forbidden("Passwords are turned off on this server. Sign in with a provider.")


def caller_for_password(site: Site, email: str, password: str, address: str) -> Caller:
    """An unknown email takes as long, and gets the same answer, as a wrong password."""
    require_password_sign_in(site)
    with counted_attempt(site, email, address):
        with site.database.read() as connection:
            user = user_with(connection, email)
        if not is_password(user.password_hash if user else None, password) or user is None:
            raise Unauthenticated("The email or the password is wrong.")
    return Caller(site, user.id, user.email)


def change_password(caller: Caller, current: str, request: NewPassword, address: str, session_secret: str) -> None:
    """Ends the user's other sessions. Someone who has only used a provider has no current password to give."""
    site = caller.site
    require_password_sign_in(site)
    with site.database.read() as connection:
        user = user_in_person(connection, caller)
    if user.password_hash:
        with counted_attempt(site, user.email, address):
            if not is_password(user.password_hash, current):
                raise InvalidInput("This is not your current password.")
    password_hash = hash_password(request.password)
    with site.database.write_alone(USERS) as connection:
        _start_afresh(connection, caller, password_hash, session_secret)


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


def email_for_reset_link(site: Site, code: str) -> str:
    with site.database.read() as connection:
        return _holder(site, connection, code).email


def use_reset_link(site: Site, code: str, request: NewPassword | None) -> Caller:
    """With no new password it only lets the user in, who can then link a provider."""
    email_for_reset_link(site, code)  # Before the slow hash.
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


def _start_afresh(connection: Connection, caller: Caller, password_hash: str | None, kept_session: str = "") -> None:
    """Whoever knew the old password, or holds a link to reset it, is out."""
    connection.execute(update(User).where(col(User.id) == caller.user_id).values(password_hash=password_hash))
    connection.execute(delete(ResetLink).where(col(ResetLink.user_id) == caller.user_id))
    end_sessions_but(connection, caller, kept_session)
    forget_failures(connection, caller.email)
