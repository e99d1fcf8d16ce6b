"""Users and their passwords."""

import hmac
import re
from functools import cache
from typing import Annotated

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from pydantic import AfterValidator, Field
from sqlalchemy import Connection
from sqlmodel import col

from pursefold.domain.errors import Conflict, Forbidden, NotFound, Unauthenticated
from pursefold.domain.ids import new_id
from pursefold.domain.text import quoted
from pursefold.services.core import clock
from pursefold.services.core.caller import Caller
from pursefold.services.core.models import Request
from pursefold.services.core.site import Site
from pursefold.services.people.secrets import new_secret
from pursefold.store.sql import fetch_one, insert_row
from pursefold.store.tables.people import User

SHORTEST_PASSWORD = 10

_hasher = PasswordHasher()


def _checked_email(text: str) -> str:
    email = text.strip().lower()
    if not (re.fullmatch(r"[^@\s]+@[^@\s]+", email) and email.isprintable()):
        raise ValueError("must be an email address, such as name@example.com")
    return email


Email = Annotated[str, Field(max_length=254), AfterValidator(_checked_email)]
Password = Annotated[str, Field(min_length=SHORTEST_PASSWORD, max_length=1_000, repr=False)]


class NewUser(Request):
    email: Email
    password: Password


def add_user(site: Site, request: NewUser) -> Caller:
    """For whoever runs the server. The first user is its administrator."""
    password_hash = _hasher.hash(request.password)
    with site.database.write_alone("users") as connection:
        return _insert_user(site, connection, request.email, password_hash)


def setup_code(site: Site) -> str | None:
    """The secret in the link that makes the first user. Once there is a user, there is no code."""
    with site.database.read() as connection:
        return _setup_code(site, connection)


def is_setup_code(site: Site, code: str) -> bool:
    expected = setup_code(site)
    return expected is not None and hmac.compare_digest(code.encode(), expected.encode())


def add_first_user(site: Site, code: str, request: NewUser) -> Caller:
    if is_setup_code(site, code):
        password_hash = _hasher.hash(request.password)
        with site.database.write_alone("users") as connection:
            if _setup_code(site, connection):
                return _insert_user(site, connection, request.email, password_hash)
    raise Forbidden("This set-up link is wrong or was already used. Sign in, or open the link that the server printed.")


def caller_for_password(site: Site, email: str, password: str) -> Caller:
    """An unknown email takes as long, and gets the same answer, as a wrong password."""
    with site.database.read() as connection:
        user = _user_with(connection, email)
    try:
        _hasher.verify((user and user.password_hash) or _hash_of_no_password(), password)
    except VerificationError:
        user = None
    if user is None:
        raise Unauthenticated("The email or the password is wrong.")
    return Caller(site, user.id, user.email)


def caller_for_email(site: Site, email: str) -> Caller:
    """For whoever runs the server, who can act as any user."""
    with site.database.read() as connection:
        user = _user_with(connection, email)
    if user is None:
        raise NotFound(f"There is no user {quoted(email)}. Add one with: pursefold user add EMAIL")
    return Caller(site, user.id, user.email)


def _user_with(connection: Connection, email: str) -> User | None:
    return fetch_one(connection, User, col(User.email) == email.strip().lower()) if "\0" not in email else None


def _insert_user(site: Site, connection: Connection, email: str, password_hash: str) -> Caller:
    if _user_with(connection, email):
        raise Conflict(f"There is already a user {quoted(email)}.")
    is_first = fetch_one(connection, User) is None
    user = User(id=new_id("u"), email=email, password_hash=password_hash, is_admin=is_first, created_at=clock.now())
    insert_row(connection, user)
    return Caller(site, user.id, user.email)


def _setup_code(site: Site, connection: Connection) -> str | None:
    if fetch_one(connection, User):
        return None
    return hmac.new(site.settings.secret.encode(), b"set-up link", "sha256").hexdigest()[:32]


@cache
def _hash_of_no_password() -> str:
    return _hasher.hash(new_secret())
