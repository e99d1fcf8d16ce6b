"""The ledger. Amounts are minor units, negative for money out; a month is "YYYY-MM"."""

import datetime as dt
from typing import Any, ClassVar

from sqlalchemy import BigInteger, Enum, Index, UniqueConstraint, text
from sqlmodel import Field

from pursefold.domain.account_kinds import AccountKind
from pursefold.store.tables.base import FALSE_BY_DEFAULT, Key, LedgerRow, NamedRow, in_budget, index_where_set, refers

_HAS_SCHEDULE = text("schedule_id IS NOT NULL")
_ACCOUNT_KIND: Any = Enum(AccountKind, native_enum=False, length=20, values_callable=lambda kinds: [*map(str, kinds)])


def _index_of_notes(*beside: str) -> Index:
    """A search reads this in place of the whole table.

    It stays empty on PostgreSQL, where a note may not fit in it. There a migration makes `ix_TABLE_searched_notes`,
    of trigrams if the database can have them.
    """
    return Index(
        None, "budget_id", "notes", *beside, sqlite_where=text("notes IS NOT NULL"), postgresql_where=text("false")
    )


def _index_of_marked(name: str, mark: str) -> Index:
    return Index(name, "budget_id", mark, "account_id", sqlite_where=text(f"{mark} = 1"), postgresql_where=text(mark))


class Account(NamedRow, table=True):
    __tablename__ = "accounts"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "a"
    noun: ClassVar[str] = "account"

    kind: AccountKind = Field(
        default=AccountKind.OTHER, sa_type=_ACCOUNT_KIND, sa_column_kwargs={"server_default": "other"}
    )
    off_budget: bool = False
    closed: bool = False
    notes: str | None = None
    position: int = Field(default=0, sa_type=BigInteger)
    # It held this much on that day. Both are set exactly when one of its transactions is the starting balance.
    starting_date: dt.date | None = None
    starting_amount: int | None = Field(default=None, sa_type=BigInteger)
    # Both are null for the budget's currency, and neither ever changes. All its amounts are in this currency.
    currency: str | None = None
    exponent: int | None = None


class Group(NamedRow, table=True):
    __tablename__ = "category_groups"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "g"
    noun: ClassVar[str] = "category group"

    income: bool = False
    # False for an imported income group whose money never reached To Budget in the app that it came from.
    counted: bool = True
    # An open group takes any new category that the simple toolset names.
    open: bool = False
    hidden: bool = False
    notes: str | None = None
    position: int = Field(default=0, sa_type=BigInteger)


class Category(NamedRow, table=True):
    __tablename__ = "categories"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "group_id", "key"), refers("group_id", "category_groups"))
    id_prefix: ClassVar[str] = "c"
    noun: ClassVar[str] = "category"

    group_id: str = Field(sa_type=Key)
    hidden: bool = False
    pinned: bool = False  # Shown first on a phone.
    notes: str | None = None
    position: int = Field(default=0, sa_type=BigInteger)


class Payee(NamedRow, table=True):
    __tablename__ = "payees"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "p"
    noun: ClassVar[str] = "payee"


class Tag(NamedRow, table=True):
    __tablename__ = "tags"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "key"))
    id_prefix: ClassVar[str] = "tg"
    noun: ClassVar[str] = "tag"

    color: str | None = None
    notes: str | None = None


class Transaction(LedgerRow, table=True):
    __tablename__ = "transactions"
    __table_args__ = in_budget(
        refers("account_id", "accounts"),
        refers("payee_id", "payees"),
        refers("schedule_id", "schedules"),
        Index(None, "budget_id", "date", "position"),
        Index(None, "budget_id", "account_id", "date", "position"),
        Index(None, "budget_id", "payee_id", "date", "position"),
        index_where_set("imported_id"),
        _index_of_notes("date", "position", "amount"),
        _index_of_marked("ix_transactions_to_review", "needs_review"),
        _index_of_marked("ix_transactions_starting_balances", "starting_balance"),
        _index_of_marked("ix_transactions_revaluations", "revaluation"),
        # No date of a schedule is paid twice.
        Index(
            None,
            *("budget_id", "schedule_id", "due_date"),
            unique=True,
            sqlite_where=_HAS_SCHEDULE,
            postgresql_where=_HAS_SCHEDULE,
        ),
    )
    id_prefix: ClassVar[str] = "t"

    account_id: str = Field(sa_type=Key)
    date: dt.date
    # Unique in its budget; orders the rows of one day.
    position: int = Field(sa_type=BigInteger)
    amount: int = Field(sa_type=BigInteger)
    payee_id: str | None = Field(default=None, sa_type=Key)
    notes: str | None = None
    cleared: bool = False
    reconciled: bool = False
    needs_review: bool = False
    imported_id: str | None = None
    imported_payee: str | None = None
    schedule_id: str | None = Field(default=None, sa_type=Key)
    # The date of its schedule that it pays, if it pays one.
    due_date: dt.date | None = None
    # Its date and amount are the account's starting ones, taken back to before the transactions that they include.
    starting_balance: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    in_starting_balance: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)
    # A gain or a loss in what the account holds, which is neither income nor spending.
    revaluation: bool = Field(default=False, sa_column_kwargs=FALSE_BY_DEFAULT)


class Line(LedgerRow, table=True):
    """A transaction has one line, or several if it is split. Only a split's lines use `payee_id` and `notes`."""

    __tablename__ = "lines"
    __table_args__ = in_budget(
        refers("transaction_id", "transactions"),
        refers("category_id", "categories"),
        refers("payee_id", "payees"),
        refers("transfer_id", "lines"),
        Index(None, "budget_id", "transaction_id"),
        Index(None, "budget_id", "category_id", "transaction_id"),
        index_where_set("payee_id"),
        index_where_set("transfer_id"),
        _index_of_notes("transaction_id"),
    )
    id_prefix: ClassVar[str] = "l"

    transaction_id: str = Field(sa_type=Key)
    position: int = 0
    amount: int = Field(sa_type=BigInteger)
    # In the budget's currency. It is set exactly where the account has another.
    budget_amount: int | None = Field(default=None, sa_type=BigInteger)
    category_id: str | None = Field(default=None, sa_type=Key)
    payee_id: str | None = Field(default=None, sa_type=Key)
    notes: str | None = None
    # The line on the other side of a transfer, which points back.
    transfer_id: str | None = Field(default=None, sa_type=Key)


class Tagging(LedgerRow, table=True):
    __tablename__ = "taggings"
    __table_args__ = in_budget(
        refers("transaction_id", "transactions"),
        refers("tag_id", "tags"),
        UniqueConstraint("budget_id", "transaction_id", "tag_id"),
        Index(None, "budget_id", "tag_id"),
    )
    id_prefix: ClassVar[str] = "tt"

    transaction_id: str = Field(sa_type=Key)
    tag_id: str = Field(sa_type=Key)


class BudgetedAmount(LedgerRow, table=True):
    __tablename__ = "budgeted_amounts"
    __table_args__ = in_budget(
        refers("category_id", "categories"), UniqueConstraint("budget_id", "month", "category_id")
    )
    id_prefix: ClassVar[str] = "ba"

    category_id: str = Field(sa_type=Key)
    month: str = Field(sa_type=Key)
    amount: int = Field(sa_type=BigInteger)


class CarryoverSwitch(LedgerRow, table=True):
    """Turns a category's carry-over on or off, from this month until the next switch."""

    __tablename__ = "carryover_switches"
    __table_args__ = in_budget(
        refers("category_id", "categories"), UniqueConstraint("budget_id", "category_id", "month")
    )
    id_prefix: ClassVar[str] = "cs"

    category_id: str = Field(sa_type=Key)
    month: str = Field(sa_type=Key)
    enabled: bool


class Hold(LedgerRow, table=True):
    """Money kept out of this month's To Budget for the next."""

    __tablename__ = "holds"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "month"))
    id_prefix: ClassVar[str] = "h"

    month: str = Field(sa_type=Key)
    amount: int = Field(sa_type=BigInteger)


class MonthNote(LedgerRow, table=True):
    __tablename__ = "month_notes"
    __table_args__ = in_budget(UniqueConstraint("budget_id", "month"))
    id_prefix: ClassVar[str] = "mn"

    month: str = Field(sa_type=Key)
    notes: str
