"""Mark starting balances and keep matches."""

import datetime as dt
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")

# Up to schema 0001 a starting balance was known by its payee or its category, and both can be renamed.
_LIKELY_STARTS = sa.text("""
    SELECT t.budget_id, t.account_id, t.id, t.date, t.amount,
        CASE WHEN made.operation = 'create_account' THEN 0 WHEN p.key = 'starting balance' THEN 1 ELSE 2 END AS rank
    FROM transactions AS t
    JOIN lines AS l ON l.budget_id = t.budget_id AND l.transaction_id = t.id AND l.position = 0
    LEFT JOIN payees AS p ON p.budget_id = t.budget_id AND p.id = t.payee_id
    LEFT JOIN categories AS c ON c.budget_id = l.budget_id AND c.id = l.category_id
    LEFT JOIN (
        SELECT r.budget_id, r.row_id, ch.operation
        FROM changes AS ch JOIN changed_rows AS r ON r.budget_id = ch.budget_id AND r.change_id = ch.id
        WHERE ch.operation = 'create_account' AND r.table_name = 'transactions'
    ) AS made ON made.budget_id = t.budget_id AND made.row_id = t.id
    WHERE l.transfer_id IS NULL AND (
        made.operation IS NOT NULL OR p.key = 'starting balance' OR (
            c.key = 'starting balances' AND t.imported_id IS NULL AND t.imported_payee IS NULL AND NOT EXISTS (
                SELECT 1 FROM transactions AS earlier
                WHERE earlier.budget_id = t.budget_id AND earlier.account_id = t.account_id AND earlier.date < t.date
            )
        )
    )
    ORDER BY rank, t.date, t.position
""").columns(date=sa.Date())
_ITS_EDITS = sa.text("""
    SELECT ch.operation, r."before", r."after"
    FROM changed_rows AS r JOIN changes AS ch ON ch.budget_id = r.budget_id AND ch.id = r.change_id
    WHERE r.budget_id = :budget_id AND r.row_id = :id AND ch.undone_by IS NULL AND ch.undid IS NULL
    ORDER BY ch.version DESC
""").columns(before=sa.JSON(), after=sa.JSON())
_DAYS = (sa.bindparam("date", type_=sa.Date()), sa.bindparam("stated", type_=sa.Date()))
_MARK = sa.text("UPDATE transactions SET starting_balance = true WHERE budget_id = :budget_id AND id = :id")
_MARK_INCLUDED = sa.text("""
    UPDATE transactions SET in_starting_balance = true
    WHERE budget_id = :budget_id AND account_id = :account_id AND id != :id AND id IN (
        SELECT became FROM sightings
        WHERE budget_id = :budget_id AND account_id = :account_id AND date >= :date AND date < :stated AND made_it
    )
    RETURNING amount
""").bindparams(*_DAYS)
_STATE = sa.text("""
    UPDATE accounts SET starting_date = :stated, starting_amount = :amount
    WHERE budget_id = :budget_id AND id = :account_id
""").bindparams(_DAYS[1])


def upgrade() -> None:
    _add_columns()
    _mark_starting_balances(op.get_bind())


def _mark_starting_balances(connection: sa.Connection) -> None:
    """No transaction's date or amount changes."""
    starts: dict[tuple[str, str], dict[str, Any]] = {}
    for row in connection.execute(_LIKELY_STARTS).all():
        starts.setdefault((row.budget_id, row.account_id), row._asdict())
    for start in starts.values():
        start["stated"] = _stated_day(connection, start)
        connection.execute(_MARK, start)
        start["amount"] += sum(connection.scalars(_MARK_INCLUDED, start))
        connection.execute(_STATE, start)


def _stated_day(connection: sa.Connection, start: dict[str, Any]) -> dt.date:
    """The day that it had before imports of older statements took it back."""
    day: dt.date = start["date"]
    for operation, before, after in connection.execute(_ITS_EDITS, start).all():
        if operation != "import_statement" and after and after.keys() & {"date", "amount"}:
            break
        if before and "date" in before:
            day = dt.date.fromisoformat(before["date"])
    return day


def _add_columns() -> None:
    op.create_table(
        "matches",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("transaction_id", KEY, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("doubtful", sa.Boolean(), nullable=False),
        sa.Column("unmatched", sa.Boolean(), nullable=False),
        sa.Column("imported_row_id", KEY, nullable=True),
        sa.Column("bank_date", sa.Date(), nullable=False),
        sa.Column("bank_amount", sa.BigInteger(), nullable=False),
        sa.Column("bank_payee", sa.String(), nullable=True),
        sa.Column("bank_notes", sa.String(), nullable=True),
        sa.Column("bank_payee_id", KEY, nullable=True),
        sa.Column("bank_category_id", KEY, nullable=True),
        sa.Column("own_date", sa.Date(), nullable=False),
        sa.Column("own_amount", sa.BigInteger(), nullable=False),
        sa.Column("own_cleared", sa.Boolean(), nullable=False),
        sa.Column("own_reported", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "transaction_id"],
            ["transactions.budget_id", "transactions.id"],
            name=op.f("fk_matches_budget_id_transaction_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_matches_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_matches")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("matches", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_matches_budget_id_transaction_id"), ["budget_id", "transaction_id"], unique=False
        )

    with op.batch_alter_table("accounts", schema=None) as batch_op:
        batch_op.add_column(sa.Column("starting_date", sa.Date(), nullable=True))
        batch_op.add_column(sa.Column("starting_amount", sa.BigInteger(), nullable=True))

    with op.batch_alter_table("sightings", schema=None) as batch_op:
        batch_op.add_column(sa.Column("listed_in", sa.BigInteger(), nullable=True))
        batch_op.create_index(batch_op.f("ix_sightings_budget_id_became"), ["budget_id", "became"], unique=False)

    with op.batch_alter_table("transactions", schema=None) as batch_op:
        batch_op.add_column(sa.Column("starting_balance", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.add_column(sa.Column("in_starting_balance", sa.Boolean(), server_default=sa.false(), nullable=False))
        batch_op.create_index(
            "ix_transactions_starting_balances",
            ["budget_id", "starting_balance", "account_id"],
            unique=False,
            sqlite_where=sa.text("starting_balance = 1"),
            postgresql_where=sa.text("starting_balance"),
        )
