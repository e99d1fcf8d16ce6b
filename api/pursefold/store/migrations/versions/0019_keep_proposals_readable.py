"""Keep with a proposal what its page shows, and keep it after its grant is gone."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    with op.batch_alter_table("proposals", table_kwargs={"sqlite_with_rowid": False}) as batch:
        batch.add_column(sa.Column("user_id", KEY, nullable=True))
        for name in ("proposed_by", "reason", "fingerprint"):
            batch.add_column(sa.Column(name, sa.String(), nullable=True))
        for name in ("preview", "needs", "obstacle"):
            batch.add_column(sa.Column(name, sa.JSON(), nullable=True))
        batch.alter_column("grant_id", existing_type=KEY, nullable=True)
        batch.drop_constraint(op.f("fk_proposals_grant_id"), type_="foreignkey")
        batch.create_foreign_key(op.f("fk_proposals_grant_id"), "grants", ["grant_id"], ["id"], ondelete="SET NULL")
        batch.create_foreign_key(op.f("fk_proposals_user_id"), "users", ["user_id"], ["id"], ondelete="SET NULL")
    op.execute(
        "UPDATE proposals SET user_id = (SELECT user_id FROM grants WHERE grants.id = proposals.grant_id), "
        "proposed_by = (SELECT name FROM grants WHERE grants.id = proposals.grant_id)"
    )
