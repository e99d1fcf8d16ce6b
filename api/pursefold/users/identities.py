"""Signing in through a provider. An identity is an issuer and a subject; an email proves nothing."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, Field
from sqlalchemy import Connection, delete, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.models import Request, Result
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, Forbidden, InvalidInput, NotFound
from pursefold.domain.ids import new_id
from pursefold.domain.messages import joined, message
from pursefold.store.sql import fetch_all, fetch_one, insert_row
from pursefold.store.tables.people import User
from pursefold.store.tables.signing_in import Identity
from pursefold.users.service import USERS, Email, checked_person_name, user_in_person, user_with
from pursefold.users.sign_up import admission, admit

_HOW_TO_LINK = message("If you have an account, sign in another way and link this provider on the page Your account.")


def _usable_name(claim: object) -> str | None:
    """An odd one keeps nobody from signing in."""
    with suppress(ValueError):
        return checked_person_name(claim) if isinstance(claim, str) else None
    return None


class ProvenIdentity(Request):
    """What a provider has just vouched for."""

    issuer: str
    subject: Annotated[str, Field(min_length=1, max_length=255)]
    email: Email | None
    name: Annotated[str | None, BeforeValidator(_usable_name)] = None


class Arrival(NamedTuple):
    caller: Caller
    is_new: bool


class IdentityView(Result):
    id: str
    issuer: str
    provider: str | None
    """Its label, or null if the server no longer offers it."""
    email: str | None
    created_at: datetime


class WaysIn(Result):
    has_password: bool
    """One that works on this server."""
    identities: list[IdentityView]

    def remain_without(self, identity_id: str) -> bool:
        return self.has_password or any(one.provider and one.id != identity_id for one in self.identities)


def sign_in_or_up(site: Site, proven: ProvenIdentity, code: str | None) -> Arrival:
    """An unknown identity gets a new account, if the server's policy or the `code` admits it. None admits nobody."""
    with site.database.write_alone(USERS) as connection:
        if known := _known(connection, proven):
            (user,) = fetch_all(connection, User, col(User.id) == known.user_id)
            return Arrival(Caller(site, user.id, user.email), is_new=False)
        if code is None:
            raise Forbidden("That sign-in is not linked to your account. Choose the one that is.")
        try:
            invitation = admission(site, connection, code)
        except Forbidden as error:
            unlinked = message("No account here is linked to this sign-in.")
            raise Forbidden(joined([unlinked, error.message, _HOW_TO_LINK])) from None
        if proven.email is None:
            raise InvalidInput("The provider gave no email address, which a new account needs. Add one there.")
        if user_with(connection, proven.email):
            taken = message("{email:q} has an account that is not linked to this sign-in.", email=proven.email)
            raise Conflict(joined([taken, _HOW_TO_LINK]))
        caller = admit(site, connection, invitation, proven.email, proven.name, password_hash=None)
        _insert(connection, caller, proven)
        return Arrival(caller, is_new=True)


def link_identity(caller: Caller, proven: ProvenIdentity) -> None:
    with caller.site.database.write_alone(USERS) as connection:
        user, known = user_in_person(connection, caller), _known(connection, proven)
        if known is None:
            _insert(connection, caller, proven)
            connection.execute(update(User).where(col(User.id) == user.id).values(name=user.name or proven.name))
        elif known.user_id != user.id:
            raise Conflict("That sign-in is linked to another account here. Unlink it there first.")


def unlink_identity(caller: Caller, identity_id: str) -> None:
    caller.require_fresh_sign_in()
    with caller.site.database.write_alone(USERS) as connection:
        ways = _ways_in(connection, caller)
        if identity_id not in {one.id for one in ways.identities}:
            raise NotFound("There is no such sign-in. It may have been unlinked already.")
        if not ways.remain_without(identity_id):
            if caller.site.settings.password_sign_in:
                raise Conflict("Without it you could not sign in. Set a password or link another provider first.")
            raise Conflict("Without it you could not sign in. Link another provider first.")
        connection.execute(delete(Identity).where(col(Identity.id) == identity_id))


def ways_in(caller: Caller) -> WaysIn:
    with caller.site.database.read() as connection:
        return _ways_in(connection, caller)


def _ways_in(connection: Connection, caller: Caller) -> WaysIn:
    user, settings = user_in_person(connection, caller), caller.site.settings
    labels = {provider.issuer: provider.label for provider in settings.providers.values()}
    rows = fetch_all(connection, Identity, col(Identity.user_id) == user.id, order_by=[col(Identity.created_at)])
    identities = [
        IdentityView(
            id=row.id, issuer=row.issuer, provider=labels.get(row.issuer), email=row.email, created_at=row.created_at
        )
        for row in rows
    ]
    return WaysIn(has_password=settings.password_sign_in and user.password_hash is not None, identities=identities)


def _known(connection: Connection, proven: ProvenIdentity) -> Identity | None:
    return fetch_one(
        connection, Identity, col(Identity.issuer) == proven.issuer, col(Identity.subject) == proven.subject
    )


def _insert(connection: Connection, caller: Caller, proven: ProvenIdentity) -> None:
    identity = Identity(
        id=new_id("id"), user_id=caller.user_id, created_at=clock.now(), **proven.model_dump(exclude={"name"})
    )
    insert_row(connection, identity)
