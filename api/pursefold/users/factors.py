"""A user's second factors. With one, neither a password, a provider nor a reset link lets them in by itself."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete
from sqlmodel import col

from pursefold.core.caller import Caller
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, Forbidden, InvalidInput, NotFound, Unauthenticated
from pursefold.domain.ids import looks_like_id
from pursefold.domain.messages import message
from pursefold.store.sql import fetch_by
from pursefold.store.tables.factors import AuthenticatorApp, Passkey, RecoveryCode
from pursefold.users.devices import Device
from pursefold.users.passkeys import NewPasskey, insert_passkey, passkeys_of, use_passkey
from pursefold.users.pending_steps import Pending, Step, begin_step, end_step, end_steps_of, find_step
from pursefold.users.recovery_codes import delete_recovery_codes, replace_recovery_codes, use_recovery_code
from pursefold.users.service import USERS, user_in_person
from pursefold.users.sessions import end_sessions_but
from pursefold.users.throttle import Guess, counted_attempt, forget_failures
from pursefold.users.totp import AppSecret, app_of, insert_app, is_app_code, use_app_code

_START_AGAIN = message("This sign-in took too long, or was finished elsewhere. Start again.")


class Factors(NamedTuple):
    passkeys: list[Passkey]
    app_added_at: datetime | None
    recovery_codes_left: int

    @property
    def total(self) -> int:
        return len(self.passkeys) + bool(self.app_added_at)


class Proof(NamedTuple):
    """A code from the app or a recovery code, or else a passkey's answer."""

    code: str = ""
    passkey: str = ""


def factors_of(caller: Caller) -> Factors:
    with caller.site.database.read() as connection:
        return _factors(connection, caller)


def caller_for_passkey(site: Site, answer: str) -> Caller:
    """Where only providers let people in, someone who has lost their place at the provider must stay out."""
    if not site.settings.password_sign_in:
        raise Forbidden("On this server, a sign-in begins at a provider.")
    return use_passkey(site, answer)


def begin_second_step(caller: Caller, return_to: str) -> str | None:
    """For someone who has passed the first. Returns the step's secret, or None if they have no factor."""
    return begin_step(caller, Step.SECOND_FACTOR, {"next": return_to}) if factors_of(caller).total else None


def second_step(site: Site, secret: str) -> Pending:
    if pending := find_step(site, Step.SECOND_FACTOR, secret):
        return pending
    raise Unauthenticated(_START_AGAIN)


def finish_second_step(site: Site, secret: str, proof: Proof, device: Device) -> Pending:
    pending = second_step(site, secret)
    check_proof(pending.caller, proof, device)
    if not end_step(site, Step.SECOND_FACTOR, secret):
        raise Unauthenticated(_START_AGAIN)
    return pending


def check_proof(caller: Caller, proof: Proof, device: Device) -> None:
    """Uses it up. A passkey cannot be guessed, so no limit holds it back."""
    site = caller.site
    if proof.passkey:
        if use_passkey(site, proof.passkey).user_id != caller.user_id:
            raise InvalidInput("This passkey belongs to another account.")
        return
    if not proof.code.strip():
        raise InvalidInput("Enter a code.")
    with counted_attempt(site, Guess.CODE, caller.email, device), site.database.write() as connection:
        if not is_app_code(proof.code):
            if not use_recovery_code(connection, caller.user_id, proof.code):
                raise InvalidInput("This code is wrong, or was used already.")
        elif not use_app_code(site, connection, caller.user_id, proof.code):
            raise InvalidInput("This code is wrong, or was used already. Wait for the app's next one.")


def add_passkey(caller: Caller, request: NewPasskey, session_secret: str) -> list[str]:
    """Returns the recovery codes, if this is the user's first factor."""
    return _add(caller, session_secret, lambda connection: insert_passkey(connection, caller, request))


def add_app(caller: Caller, request: AppSecret, code: str, session_secret: str) -> list[str]:
    """Returns the recovery codes, if this is the user's first factor."""
    return _add(caller, session_secret, lambda connection: insert_app(connection, caller, request, code))


def remove_passkey(caller: Caller, passkey_id: str) -> None:
    caller.require_fresh_sign_in()
    this_one = delete(Passkey).where(col(Passkey.user_id) == caller.user_id, col(Passkey.id) == passkey_id)
    with caller.site.database.write_alone(USERS) as connection:
        if not (looks_like_id(passkey_id) and connection.execute(this_one).rowcount):
            raise NotFound("There is no such passkey. It may have been removed already.")
        _drop_needless_codes(connection, caller)


def remove_app(caller: Caller) -> None:
    caller.require_fresh_sign_in()
    with caller.site.database.write_alone(USERS) as connection:
        connection.execute(delete(AuthenticatorApp).where(col(AuthenticatorApp.user_id) == caller.user_id))
        _drop_needless_codes(connection, caller)


def renew_recovery_codes(caller: Caller) -> list[str]:
    caller.require_fresh_sign_in()
    with caller.site.database.write_alone(USERS) as connection:
        if not _factors(connection, caller).total:
            raise Conflict("Recovery codes come with a passkey or an authenticator app. Add one first.")
        return replace_recovery_codes(connection, caller.user_id)


def reset_factors(caller: Caller) -> int:
    """For whoever runs the server. Returns how many there were. A lost phone may be signed in, so sessions end too."""
    with caller.site.database.write_alone(USERS) as connection:
        total = _factors(connection, caller).total
        for table in (Passkey, AuthenticatorApp, RecoveryCode):
            connection.execute(delete(table).where(col(table.user_id) == caller.user_id))
        end_steps_of(connection, caller.user_id)
        end_sessions_but(connection, caller, "")
        forget_failures(connection, Guess.CODE, caller.email)
    return total


def _add(caller: Caller, session_secret: str, insert: Callable[[Connection], None]) -> list[str]:
    caller.require_fresh_sign_in()
    with caller.site.database.write_alone(USERS) as connection:
        is_first = not _factors(connection, caller).total
        insert(connection)
        if not is_first:
            return []
        end_sessions_but(connection, caller, session_secret)  # A password alone opened them.
        return replace_recovery_codes(connection, caller.user_id)


def _drop_needless_codes(connection: Connection, caller: Caller) -> None:
    if not _factors(connection, caller).total:
        delete_recovery_codes(connection, caller.user_id)


def _factors(connection: Connection, caller: Caller) -> Factors:
    user_id = user_in_person(connection, caller).id
    app, codes = app_of(connection, user_id), fetch_by(connection, RecoveryCode, user_id=user_id)
    return Factors(passkeys_of(connection, user_id), app.created_at if app else None, len(codes))
