"""What waits for a sign-in to be finished. Only the browser that began it has the secret, in a cookie."""

from collections.abc import Mapping
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, delete, select
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller
from pursefold.core.sealing import seal_fields, unseal_fields
from pursefold.core.site import Site
from pursefold.store.sql import Condition, insert_row
from pursefold.store.tables.people import User
from pursefold.store.tables.signing_in import PendingStep
from pursefold.users.secrets import hash_of, new_secret

STEP_LIFETIME = timedelta(minutes=30)


class Step(StrEnum):
    SECOND_FACTOR = "second factor"
    HELD_FORM = "held form"


class Pending(NamedTuple):
    caller: Caller
    fields: dict[str, str]


def begin_step(caller: Caller, step: Step, fields: Mapping[str, str]) -> str:
    """Returns the secret. A held form may have a new password in it, so the fields open only with that secret."""
    caller.require_person()
    secret, now = new_secret(), clock.now()
    row = PendingStep(
        secret_hash=hash_of(secret),
        user_id=caller.user_id,
        step=step,
        sealed=seal_fields(caller.site, f"{step} {secret}", caller.user_id, fields),
        expires_at=now + STEP_LIFETIME,
    )
    with caller.site.database.write() as connection:
        connection.execute(delete(PendingStep).where(col(PendingStep.expires_at) <= now))
        insert_row(connection, row)
    return secret


def find_step(site: Site, step: Step, secret: str) -> Pending | None:
    statement = select(col(User.id), col(User.email), col(PendingStep.sealed)).join(PendingStep)
    with site.database.read() as connection:
        found = connection.execute(statement.where(_is_open(step, secret))).first()
    fields = unseal_fields(site, f"{step} {secret}", found.id, found.sealed) if found else None
    return Pending(Caller(site, found.id, found.email), fields) if found and fields else None


def end_step(site: Site, step: Step, secret: str) -> bool:
    """Whether it was still open, which it is for only one of several who ask at once."""
    with site.database.write() as connection:
        return bool(connection.execute(delete(PendingStep).where(_is_open(step, secret))).rowcount)


def end_steps_of(connection: Connection, user_id: str) -> None:
    connection.execute(delete(PendingStep).where(col(PendingStep.user_id) == user_id))


def _is_open(step: Step, secret: str) -> Condition:
    is_this = (col(PendingStep.secret_hash) == hash_of(secret)) & (col(PendingStep.step) == step)
    return is_this & (col(PendingStep.expires_at) > clock.now())
