"""Links to banks. None of these is a ledger table, so none is logged, undone or exported."""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, UniqueConstraint
from sqlmodel import Field, SQLModel

from pursefold.store.tables.base import FALSE_BY_DEFAULT, Key, in_budget, refers


class BankLink(SQLModel, table=True):
    """One set of credentials at one provider."""

    __tablename__ = "bank_links"
    __table_args__ = in_budget()
    id_prefix: ClassVar[str] = "bl"

    budget_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    provider: str
    sealed_credentials: str
    created_at: dt.datetime
    # Where a link reaches one bank, by a consent that ends.
    country: str | None = None
    bank: str | None = None
    consent_ends_at: dt.datetime | None = None
    consent_state_hash: str | None = Field(default=None, index=True, sa_type=Key)  # while one is being given
    # Why its accounts could not be listed.
    trouble: str | None = None
    message: str | None = None
    message_data: dict[str, Any] | None = Field(default=None, sa_type=JSON)  # the same, as a `Message`


class BankAccount(SQLModel, table=True):
    """An account as a provider lists it and, once it feeds one of ours, how far it has been fetched."""

    __tablename__ = "bank_accounts"
    __table_args__ = in_budget(refers("link_id", "bank_links"), UniqueConstraint("budget_id", "account_id"))
    id_prefix: ClassVar[str] = "bk"

    budget_id: str = Field(sa_type=Key)
    id: str = Field(sa_type=Key)
    link_id: str = Field(sa_type=Key)
    remote_key: str
    name: str
    institution: str | None = None
    kind: str | None = None  # an `AccountKind`, where the provider says it
    currency: str | None = None
    balance: int | None = Field(default=None, sa_type=BigInteger)
    # What the bank's balance holds beyond the booked rows that were fetched with it.
    balance_beyond_booked: int = Field(default=0, sa_type=BigInteger)
    balance_is_unsure: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    # By how much an unsure balance exceeded the one that an owner confirmed.
    credit_in_balance: int | None = Field(default=None, sa_type=BigInteger)
    consent_ends_at: dt.datetime | None = None

    # No reference: the account can be deleted, and is linked again if that is undone.
    account_id: str | None = Field(default=None, sa_type=Key)
    first_day: dt.date | None = None
    needs_opening: bool = False
    opened_by: str | None = Field(default=None, sa_type=Key)  # the change that set the opening balance
    settled_through: dt.date | None = None
    # The first day of each recent sync, by its change's id. What an undone one brought is fetched again.
    first_days: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    # The owner's choice, on top of what is known of the bank.
    reverse_signs: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    # Set when that choice changes: the next sync asks for all the days that the bank still gives.
    fetches_anew: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    # Whether what was synced has the opposite of the bank's signs, and the changes that turned it, which may be undone.
    signs_reversed: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    signs_reversed_by: list[str] = Field(default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    # Booked transactions in another currency.
    skipped: list[dict[str, Any]] = Field(default_factory=list, sa_type=JSON, sa_column_kwargs={"server_default": "[]"})

    synced_at: dt.datetime | None = None
    due_at: dt.datetime | None = Field(default=None, index=True)  # None: not by itself
    not_before: dt.datetime | None = None
    failures: int = 0
    trouble: str | None = None
    message: str | None = None  # with no sync error, a warning of the provider's
    message_data: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    # Days that the bank no longer gave when they were asked for.
    gap_from: dt.date | None = None
    gap_to: dt.date | None = None


class BankRequest(SQLModel, table=True):
    """A request that still counts against a quota. It has no budget, since two may share one bank account."""

    __tablename__ = "bank_requests"

    id: str = Field(primary_key=True, sa_type=Key)
    quota_hash: str = Field(index=True, sa_type=Key)
    counts_until: dt.datetime = Field(index=True)
