"""What an administrator does for other users. The role by itself opens no budget."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, update
from sqlmodel import col

from pursefold.admin.backups import BackupStatus, backup_status
from pursefold.core.caller import Caller
from pursefold.core.models import Result
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, Forbidden, NotFound
from pursefold.domain.ids import looks_like_id
from pursefold.settings import SignUp
from pursefold.store.sql import fetch_all, fetch_one
from pursefold.store.tables.people import User
from pursefold.store.tables.signing_in import Invitation, ResetLink
from pursefold.users.invitations import InvitationView, delete_invitation, insert_invitation, invitations_to
from pursefold.users.passwords import replace_reset_link
from pursefold.users.service import USERS, user_in_person


class UserView(Result):
    id: str
    email: str
    name: str | None
    is_admin: bool
    created_at: datetime


class Overview(NamedTuple):
    users: list[UserView]
    invitations: list[InvitationView]
    backups: BackupStatus


class LinkFor(NamedTuple):
    email: str
    path: str


def is_admin(caller: Caller) -> bool:
    with caller.site.database.read() as connection:
        return user_in_person(connection, caller).is_admin


def overview(caller: Caller) -> Overview:
    with caller.site.database.read() as connection:
        _require_admin(connection, caller)
        return Overview(_users(connection), invitations_to(connection, None), backup_status(connection))


def list_users(site: Site) -> list[UserView]:
    """For whoever runs the server."""
    with site.database.read() as connection:
        return _users(connection)


def make_reset_link_for(caller: Caller, user_id: str) -> LinkFor:
    with caller.site.database.write_alone(USERS) as connection:
        _require_admin(connection, caller)
        caller.require_fresh_sign_in()
        user = _user(connection, user_id)
        return LinkFor(user.email, replace_reset_link(connection, user.id, made_by=caller.user_id))


def set_admin(caller: Caller, user_id: str, is_admin: bool) -> None:
    with caller.site.database.write_alone(USERS) as connection:
        _require_admin(connection, caller)
        caller.require_fresh_sign_in()
        user = _user(connection, user_id)
        if not is_admin:
            if not has_other_admin(connection, user.id):
                raise Conflict("The server needs an administrator. Make another user one first.")
            # The links that they made as an administrator go with the role.
            connection.execute(delete(ResetLink).where(col(ResetLink.made_by) == user.id))
            to_server = col(Invitation.budget_id).is_(None)
            connection.execute(delete(Invitation).where(col(Invitation.made_by) == user.id, to_server))
        connection.execute(update(User).where(col(User.id) == user.id).values(is_admin=is_admin))


def invite_to_server(caller: Caller) -> str:
    """Returns the path of a link that makes an account with no budget."""
    with caller.site.database.write_alone(USERS) as connection:
        _require_admin(connection, caller)
        if caller.site.settings.sign_up is SignUp.CLOSED:
            raise Conflict("Sign-up is closed, so the link would not work. Add a user with: pursefold user add EMAIL")
        return insert_invitation(connection, caller, None, None)


def withdraw_server_invitation(caller: Caller, invitation_id: str) -> None:
    with caller.site.database.write_alone(USERS) as connection:
        _require_admin(connection, caller)
        delete_invitation(connection, None, invitation_id)


def has_other_admin(connection: Connection, user_id: str) -> bool:
    return fetch_one(connection, User, col(User.is_admin).is_(True), col(User.id) != user_id) is not None


def _require_admin(connection: Connection, caller: Caller) -> None:
    if not user_in_person(connection, caller).is_admin:
        raise Forbidden("Only an administrator can do this.")


def _user(connection: Connection, user_id: str) -> User:
    user = fetch_one(connection, User, col(User.id) == user_id) if looks_like_id(user_id) else None
    if user is None:
        raise NotFound("There is no such user. The account may have been deleted.")
    return user


def _users(connection: Connection) -> list[UserView]:
    users = fetch_all(connection, User, order_by=[col(User.created_at), col(User.id)])
    return [UserView.model_validate(user, from_attributes=True) for user in users]
