"""Start targets and link their bills."""

import datetime as dt
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    with op.batch_alter_table("targets", schema=None) as batch_op:
        batch_op.add_column(sa.Column("starts_on", sa.Date(), nullable=True))
        batch_op.add_column(sa.Column("schedule_id", KEY, nullable=True))
        batch_op.create_foreign_key(
            batch_op.f("fk_targets_budget_id_schedule_id"),
            "schedules",
            ["budget_id", "schedule_id"],
            ["budget_id", "id"],
            initially="DEFERRED",
            deferrable=True,
        )
    _start_targets_when_they_were_made()


def _start_targets_when_they_were_made() -> None:
    """As far as the log tells."""
    made = sa.text(
        "SELECT targets.budget_id, targets.id, budgets.time_zone, min(changes.made_at) AS made_at FROM targets "
        "JOIN budgets ON budgets.id = targets.budget_id "
        "JOIN changed_rows AS logged ON logged.budget_id = targets.budget_id AND logged.row_id = targets.id "
        "JOIN changes ON changes.budget_id = logged.budget_id AND changes.id = logged.change_id "
        """WHERE logged."before" IS NULL AND changes.undid IS NULL """
        "GROUP BY targets.budget_id, targets.id, budgets.time_zone"
    ).columns(made_at=sa.DateTime(timezone=True))
    targets = sa.table("targets", sa.column("budget_id"), sa.column("id"), sa.column("starts_on", sa.Date()))
    connection = op.get_bind()
    for budget_id, target_id, zone, made_at in connection.execute(made).all():
        day = made_at.replace(tzinfo=made_at.tzinfo or dt.UTC).astimezone(ZoneInfo(zone)).date()
        its_row = (targets.c.budget_id == budget_id, targets.c.id == target_id)
        connection.execute(targets.update().where(*its_row).values(starts_on=day.replace(day=1)))
