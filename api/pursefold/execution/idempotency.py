"""Idempotency keys: a write that is sent twice runs once."""

import hashlib
import json
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

from sqlalchemy import Connection, delete, update
from sqlmodel import col

from pursefold.core import clock
from pursefold.core.caller import Caller, reach_budget
from pursefold.core.site import Site
from pursefold.domain import limits
from pursefold.domain.errors import Conflict, InvalidInput
from pursefold.store.sql import Condition, fetch_all, fetch_one, insert_or_update
from pursefold.store.tables.base import table_of
from pursefold.store.tables.pending import KeyedReply, LastingKey, SentForm

REPLIES_KEPT_FOR = timedelta(days=7)
_SECONDS_BETWEEN_LOOKS = 0.05
_MOST_LOOKS = 100


@dataclass(frozen=True)
class IdempotencyKey:
    """Each token has keys of its own."""

    grant_id: str
    key: str
    request_hash: str

    @classmethod
    def of(cls, caller: Caller, key: str, *request: Any) -> Self:
        if caller.grant_id is None or not (0 < len(key) <= limits.NAME_CHARACTERS and key.isprintable()):
            raise InvalidInput(
                "A request_id or Idempotency-Key is 1 to {most} characters, sent with a token.",
                most=limits.NAME_CHARACTERS,
            )
        return cls(caller.grant_id, key, hash_of(request))

    def claim(self, connection: Connection) -> str | None:
        """Returns the reply to the first request with this key, or None if this is the first."""
        now = clock.now()
        expired = (col(KeyedReply.grant_id) == self.grant_id, col(KeyedReply.created_at) < now - REPLIES_KEPT_FOR)
        connection.execute(delete(KeyedReply).where(*expired))
        # A twin that is still in its transaction makes this insert wait, so that its reply is there below.
        insert = insert_or_update(connection, table_of(KeyedReply)).values(**vars(self), created_at=now)
        if connection.scalar(insert.on_conflict_do_nothing().returning(col(KeyedReply.key))):
            return None
        found = fetch_all(connection, KeyedReply, self._its_row)
        if found and found[0].request_hash != self.request_hash:
            raise InvalidInput(
                "This request_id or Idempotency-Key was used for a different request. Use a new one for each write."
            )
        if not found or found[0].reply is None:
            raise Conflict(
                "The first request with this request_id or Idempotency-Key has not finished. Try again shortly. If "
                "the server stopped meanwhile, see whether it took effect, and use a new one if not."
            )
        return found[0].reply

    def keep(self, connection: Connection, reply: str, budget_id: str | None) -> None:
        connection.execute(update(KeyedReply).where(self._its_row).values(reply=reply, budget_id=budget_id))

    def release(self, connection: Connection) -> None:
        connection.execute(delete(KeyedReply).where(self._its_row))

    @property
    def _its_row(self) -> Condition:
        return (col(KeyedReply.grant_id) == self.grant_id) & (col(KeyedReply.key) == self.key)


class AlreadySent(Exception):
    """The form's key is used up. It is no `Refusal`, since the sender gets the first reply and no error."""


@dataclass(frozen=True)
class FormKey:
    """The one-time key of a dashboard's form. It stands for the form as it was sent, and not for a request."""

    key_hash: str
    content_hash: str
    lasts: bool = False
    """Its form can wait on a device for any time, so the key is still known when its reply has been forgotten."""

    @classmethod
    def of(cls, user_id: str, key: str, *content: Any, lasts: bool = False) -> Self:
        """The key itself is not stored, so it salts a content that holds a password."""
        return cls(hash_of([user_id, key]), hash_of([key, *content]), lasts)

    def claim(self, connection: Connection, budget_id: str | None = None) -> None:
        """With a budget, call it in the transaction of the change: then the key is used if and only if that is made."""
        self._insert(connection, SentForm, content_hash=self.content_hash, created_at=clock.now(), budget_id=budget_id)
        if self.lasts and budget_id:
            self._insert(connection, LastingKey, budget_id=budget_id)

    def first_sent(self, site: Site, caller: Caller | None = None) -> SentForm | None:
        """Waits a few seconds for the reply to a twin that is under way, which may be in another process."""
        for _ in range(_MOST_LOOKS):
            with site.database.read() as connection:
                recent = fetch_one(connection, SentForm, self._its_row)
                first = recent or self._sent_long_ago(connection)
                if first and first.budget_id and caller:
                    reach_budget(connection, caller, first.budget_id)  # Whoever has lost it is shown no old reply.
            if recent is None or recent.reply:
                break
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        return first

    def keep(self, connection: Connection, reply: str) -> None:
        connection.execute(delete(SentForm).where(col(SentForm.created_at) < clock.now() - REPLIES_KEPT_FOR))
        connection.execute(update(SentForm).where(self._its_row).values(reply=reply))

    def release(self, connection: Connection) -> None:
        connection.execute(delete(SentForm).where(self._its_row))

    def _insert(self, connection: Connection, model: type[SentForm | LastingKey], **values: Any) -> None:
        insert = insert_or_update(connection, table_of(model)).values(key_hash=self.key_hash, **values)
        if not connection.scalar(insert.on_conflict_do_nothing().returning(col(model.key_hash))):
            raise AlreadySent

    def _sent_long_ago(self, connection: Connection) -> SentForm | None:
        """All that is known of it is that it was saved."""
        used = fetch_one(connection, LastingKey, col(LastingKey.key_hash) == self.key_hash) if self.lasts else None
        if used is None:
            return None
        return SentForm(
            key_hash=self.key_hash, content_hash=self.content_hash, created_at=clock.now(), budget_id=used.budget_id
        )

    @property
    def _its_row(self) -> Condition:
        return col(SentForm.key_hash) == self.key_hash


def hash_of(content: Any) -> str:
    # The steps of a batch are not checked yet, and Pydantic writes no JSON of text that is not valid Unicode.
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()
