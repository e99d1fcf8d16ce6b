"""The six-digit codes of an authenticator app (RFC 6238)."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field
from pyotp import TOTP, random_base32
from pyotp.exceptions import OTPVerificationError
from sqlalchemy import Connection, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.models import Request
from pursefold.core.sealing import seal_fields, unseal_fields
from pursefold.core.site import Site
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.store.sql import fetch_one, insert_row
from pursefold.store.tables.factors import AuthenticatorApp

_PURPOSE = "authenticator apps"
_STEPS_OF_DRIFT = 1


class AppSecret(Request):
    secret: Annotated[str, Field(pattern="^[A-Z2-7]{32}$", repr=False, default_factory=random_base32)]

    def uri_for(self, caller: Caller) -> str:
        """What the QR code holds. An app replaces an entry of the same name, so the name has the server's in it."""
        host = str(urlsplit(caller.site.settings.public_url).hostname)
        return TOTP(self.secret).provisioning_uri(f"{caller.email} ({host})".replace(":", " "), issuer_name="Pursefold")


def is_app_code(typed: str) -> bool:
    return re.fullmatch("[0-9]{6}", "".join(typed.split())) is not None


def app_of(connection: Connection, user_id: str) -> AuthenticatorApp | None:
    return fetch_one(connection, AuthenticatorApp, col(AuthenticatorApp.user_id) == user_id)


def insert_app(connection: Connection, caller: Caller, request: AppSecret, typed: str) -> None:
    """The code shows that the app has the secret, so nobody is locked out by a scan that failed."""
    if app_of(connection, caller.user_id):
        raise Conflict("You have an authenticator app already. Remove it first.")
    if (step := _step_of(request.secret, typed)) is None:
        raise InvalidInput("This is not the code that the app shows now. Check that your phone's clock is right.")
    sealed = seal_fields(caller.site, _PURPOSE, caller.user_id, {"secret": request.secret})
    insert_row(
        connection, AuthenticatorApp(user_id=caller.user_id, sealed=sealed, last_step=step, created_at=clock.now())
    )


def use_app_code(site: Site, connection: Connection, user_id: str, typed: str) -> bool:
    """One statement both checks and records the code's time step, so two requests cannot both use it."""
    if (app := app_of(connection, user_id)) is None:
        return False
    if (fields := unseal_fields(site, _PURPOSE, user_id, app.sealed)) is None:
        raise Conflict(
            "The app's codes cannot be checked, because this server has another secret key. Use a recovery code."
        )
    if (step := _step_of(fields["secret"], typed)) is None:
        return False
    is_unused = (col(AuthenticatorApp.user_id) == user_id, col(AuthenticatorApp.last_step) < step)
    return bool(connection.execute(update(AuthenticatorApp).where(*is_unused).values(last_step=step)).rowcount)


def _step_of(secret: str, typed: str) -> int | None:
    code = "".join(typed.split())
    try:
        return TOTP(secret).verify_and_get_timecode(code, for_time=clock.now(), valid_window=_STEPS_OF_DRIFT)
    except OTPVerificationError:
        return None
