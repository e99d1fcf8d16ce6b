"""Passkeys. Each use must be unlocked by a fingerprint, a face or a PIN, so a passkey is two factors by itself.

A challenge is sealed and not stored, so a stranger who asks for one writes nothing. It is stored once it is used.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import webauthn
from sqlalchemy import Connection, delete, update
from sqlmodel import col
from webauthn.helpers import (
    base64url_to_bytes,
    bytes_to_base64url,
    parse_authentication_credential_json,
    parse_client_data_json,
    parse_registration_credential_json,
)
from webauthn.helpers.exceptions import WebAuthnException
from webauthn.helpers.structs import (
    AuthenticatorSelectionCriteria,
    PublicKeyCredentialDescriptor,
    ResidentKeyRequirement,
    UserVerificationRequirement,
)

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.models import Name, Request
from pursefold.core.sealing import seal_fields, unseal_fields
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.domain.ids import new_id
from pursefold.domain.messages import Message, message
from pursefold.settings import Settings
from pursefold.store.sql import fetch_all, fetch_one, insert_row
from pursefold.store.tables.factors import Passkey, UsedChallenge
from pursefold.store.tables.people import User
from pursefold.users.secrets import hash_of
from pursefold.users.service import USERS, user_in_person

MOST_PASSKEYS = 20
_PURPOSE = "passkey challenges"
_CHALLENGE_LIFETIME = timedelta(minutes=10)
_MILLISECONDS_TO_ANSWER = 300_000
_LONGEST_CREDENTIAL_ID = 1023
_FOR_SIGNING_IN = ""  # A challenge for a new passkey is bound to its user instead.


class NewPasskey(Request):
    name: Name
    passkey: str
    """The browser's answer, as JSON."""


class RelyingParty(NamedTuple):
    """The site to which passkeys are bound. It never comes from a request, whose host its sender chooses."""

    origin: str

    @classmethod
    def of(cls, settings: Settings) -> "RelyingParty":
        port = urlsplit(settings.served_url).port
        return cls(settings.base_url or f"http://localhost:{port}".removesuffix(":80"))

    @property
    def id(self) -> str:
        return str(urlsplit(self.origin).hostname)

    @property
    def obstacle(self) -> Message | None:
        with suppress(ValueError):
            ip_address(self.id)
            return message("Browsers allow no passkeys at an IP address. This server needs a domain name and https.")
        if self.origin.startswith("http:") and not f".{self.id}".endswith(".localhost"):
            return message("Browsers allow no passkeys over plain HTTP. This server needs https.")
        return None


def passkeys_of(connection: Connection, user_id: str) -> list[Passkey]:
    order = [col(Passkey.created_at), col(Passkey.id)]
    return fetch_all(connection, Passkey, col(Passkey.user_id) == user_id, order_by=order)


def creation_options(caller: Caller) -> str:
    """JSON for `navigator.credentials.create`."""
    with caller.site.database.read() as connection:
        user = user_in_person(connection, caller)
        held = _require_room(connection, user.id)
    options = webauthn.generate_registration_options(
        rp_id=_party(caller.site).id,
        rp_name="Pursefold",
        user_id=user.id.encode(),
        user_name=user.email,
        user_display_name=user.name,
        challenge=_new_challenge(caller.site, user.id),
        timeout=_MILLISECONDS_TO_ANSWER,
        authenticator_selection=AuthenticatorSelectionCriteria(
            resident_key=ResidentKeyRequirement.REQUIRED, user_verification=UserVerificationRequirement.REQUIRED
        ),
        exclude_credentials=[PublicKeyCredentialDescriptor(base64url_to_bytes(one.credential_id)) for one in held],
    )
    return webauthn.options_to_json(options)


def request_options(site: Site) -> str:
    """JSON for `navigator.credentials.get`. It names no passkey, so it tells nothing about any user."""
    options = webauthn.generate_authentication_options(
        rp_id=_party(site).id,
        challenge=_new_challenge(site, _FOR_SIGNING_IN),
        timeout=_MILLISECONDS_TO_ANSWER,
        user_verification=UserVerificationRequirement.REQUIRED,
    )
    return webauthn.options_to_json(options)


def insert_passkey(connection: Connection, caller: Caller, request: NewPasskey) -> None:
    """The caller holds the lock on the users."""
    party = _party(caller.site)
    _require_room(connection, caller.user_id)
    with _checking():
        answer = parse_registration_credential_json(request.passkey)
        challenge = _own_challenge(caller.site, caller.user_id, answer.response.client_data_json)
        made = webauthn.verify_registration_response(
            credential=answer,
            expected_challenge=challenge,
            expected_rp_id=party.id,
            expected_origin=party.origin,
            require_user_verification=True,
        )
        if len(made.credential_id) > _LONGEST_CREDENTIAL_ID:
            raise ValueError("its id is too long")
    _use_challenge(connection, challenge)
    if _passkey_with(connection, made.credential_id):
        raise Conflict("This passkey was added already.")
    passkey = Passkey(
        id=new_id("pk"),
        user_id=caller.user_id,
        name=request.name,
        rp_id=party.id,
        credential_id=bytes_to_base64url(made.credential_id),
        public_key=bytes_to_base64url(made.credential_public_key),
        sign_count=made.sign_count,
        created_at=clock.now(),
    )
    insert_row(connection, passkey)


def use_passkey(site: Site, answer_json: str) -> Caller:
    """Returns whose passkey gave this answer."""
    party = _party(site)
    with _checking():
        answer = parse_authentication_credential_json(answer_json)
        challenge = _own_challenge(site, _FOR_SIGNING_IN, answer.response.client_data_json)
    with site.database.write_alone(USERS) as connection:
        passkey = _passkey_with(connection, answer.raw_id)
        if passkey is None or answer.response.user_handle != passkey.user_id.encode():
            raise InvalidInput("No account here has this passkey. It may have been removed.")
        with _checking():
            proven = webauthn.verify_authentication_response(
                credential=answer,
                expected_challenge=challenge,
                expected_rp_id=party.id,
                expected_origin=party.origin,
                credential_public_key=base64url_to_bytes(passkey.public_key),
                credential_current_sign_count=passkey.sign_count,
                require_user_verification=True,
            )
        _use_challenge(connection, challenge)
        this_one = update(Passkey).where(col(Passkey.id) == passkey.id)
        connection.execute(this_one.values(sign_count=proven.new_sign_count, last_used_at=clock.now()))
        (user,) = fetch_all(connection, User, col(User.id) == passkey.user_id)
    return Caller(site, user.id, user.email)


def _party(site: Site) -> RelyingParty:
    party = RelyingParty.of(site.settings)
    if party.obstacle:
        raise Conflict(party.obstacle)
    return party


def _require_room(connection: Connection, user_id: str) -> list[Passkey]:
    held = passkeys_of(connection, user_id)
    if len(held) >= MOST_PASSKEYS:
        raise Conflict("You can have at most {most} passkeys. Remove one first.", most=MOST_PASSKEYS)
    return held


def _passkey_with(connection: Connection, credential_id: bytes) -> Passkey | None:
    return fetch_one(connection, Passkey, col(Passkey.credential_id) == bytes_to_base64url(credential_id))


@contextmanager
def _checking() -> Iterator[None]:
    try:
        yield
    # After the first: what the library raises on an answer of the wrong shape.
    except (WebAuthnException, AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise InvalidInput(
            "The passkey was not accepted. It must be unlocked by a fingerprint, a face or a PIN. Try again."
        ) from None


def _new_challenge(site: Site, bound_to: str) -> bytes:
    return seal_fields(site, _PURPOSE, bound_to, {"until": (clock.now() + _CHALLENGE_LIFETIME).isoformat()}).encode()


def _own_challenge(site: Site, bound_to: str, client_data: bytes) -> bytes:
    challenge = parse_client_data_json(client_data).challenge
    fields = unseal_fields(site, _PURPOSE, bound_to, challenge.decode())
    if fields is None or datetime.fromisoformat(fields["until"]) <= clock.now():
        raise InvalidInput("The passkey took too long to answer. Try again.")
    return challenge


def _use_challenge(connection: Connection, challenge: bytes) -> None:
    """Most passkeys keep no counter, so only this stops an answer from being sent again."""
    used, now = hash_of(challenge.decode()), clock.now()
    if fetch_one(connection, UsedChallenge, col(UsedChallenge.challenge_hash) == used):
        raise InvalidInput("This answer of the passkey was used already. Try again.")
    connection.execute(delete(UsedChallenge).where(col(UsedChallenge.expires_at) <= now))
    insert_row(connection, UsedChallenge(challenge_hash=used, expires_at=now + _CHALLENGE_LIFETIME))
