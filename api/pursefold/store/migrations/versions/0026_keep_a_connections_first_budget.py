"""Keep the budget that a connection was made for."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("grants", sa.Column("default_budget_id", KEY, nullable=True))
    # The user's only budget or, where there are several, the only one that is older than the connection.
    op.execute(
        """
        UPDATE grants SET default_budget_id = (
            SELECT CASE
                WHEN count(*) = 1 THEN min(budgets.id)
                WHEN count(CASE WHEN budgets.created_at <= grants.created_at THEN 1 END) = 1
                THEN min(CASE WHEN budgets.created_at <= grants.created_at THEN budgets.id END)
            END
            FROM memberships JOIN budgets ON budgets.id = memberships.budget_id
            WHERE memberships.user_id = grants.user_id AND budgets.visible
        )
        WHERE all_budgets
        """
    )
