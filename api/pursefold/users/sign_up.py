"""Who may make an account. A `code` is that of the set-up link or of an invitation, or else empty."""

from sqlalchemy import Connection

from pursefold.core.caller import Caller
from pursefold.core.site import Site
from pursefold.domain.errors import Forbidden
from pursefold.settings import SignUp
from pursefold.users.invitations import InvitationView, find_invitation, use_invitation
from pursefold.users.passwords import require_password_sign_in
from pursefold.users.secrets import hash_password
from pursefold.users.service import USERS, NewUser, has_users, insert_user, is_setup_code


def require_admission(site: Site, code: str) -> None:
    with site.database.read() as connection:
        admission(site, connection, code)


def sign_up(site: Site, code: str, request: NewUser) -> Caller:
    require_password_sign_in(site)
    require_admission(site, code)  # Before the slow hash.
    password_hash = hash_password(request.password)
    with site.database.write_alone(USERS) as connection:
        return admit(site, connection, admission(site, connection, code), request.email, request.name, password_hash)


def admission(site: Site, connection: Connection, code: str) -> InvitationView | None:
    """Refuses whoever may not make an account. Returns the invitation, if the code is of one."""
    if not has_users(connection):  # Even with open sign-up, no passer-by becomes the administrator.
        if not is_setup_code(site, code):
            raise Forbidden("The first account needs the set-up link. Open the whole link that the server printed.")
        return None
    if is_setup_code(site, code):
        raise Forbidden("This set-up link was already used. Sign in instead.")
    if site.settings.sign_up is SignUp.CLOSED:
        raise Forbidden("This server takes no new accounts. Ask whoever runs it to add you.")
    if code:
        return find_invitation(connection, code)
    if site.settings.sign_up is SignUp.INVITATION:
        raise Forbidden("A new account needs an invitation. Ask a budget's owner or an administrator for a link.")
    return None


def admit(
    site: Site,
    connection: Connection,
    invitation: InvitationView | None,
    email: str,
    name: str | None,
    password_hash: str | None,
) -> Caller:
    caller = insert_user(site, connection, email, name, password_hash)
    if invitation:
        use_invitation(connection, invitation, caller.user_id)
    return caller
