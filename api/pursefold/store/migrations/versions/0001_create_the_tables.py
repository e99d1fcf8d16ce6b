"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

KEY = sa.String().with_variant(sa.String(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "bank_requests",
        sa.Column("id", KEY, nullable=False),
        sa.Column("quota_hash", KEY, nullable=False),
        sa.Column("counts_until", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bank_requests")),
    )
    with op.batch_alter_table("bank_requests", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bank_requests_counts_until"), ["counts_until"], unique=False)
        batch_op.create_index(batch_op.f("ix_bank_requests_quota_hash"), ["quota_hash"], unique=False)

    op.create_table(
        "budgets",
        sa.Column("id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("currency", sa.String(), nullable=False),
        sa.Column("exponent", sa.Integer(), nullable=False),
        sa.Column("mode", sa.String(), nullable=False),
        sa.Column("time_zone", sa.String(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("visible", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_budgets")),
    )
    op.create_table(
        "leases",
        sa.Column("job", KEY, nullable=False),
        sa.Column("holder", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("job", name=op.f("pk_leases")),
    )
    op.create_table(
        "oauth_clients",
        sa.Column("id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("redirect_uris", sa.JSON(), nullable=False),
        sa.Column("auth_methods", sa.JSON(), nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=True),
        sa.Column("jwks", sa.JSON(), nullable=True),
        sa.Column("jwks_uri", sa.String(), nullable=True),
        sa.Column("jwks_fetched_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("stale_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("renewal_tried_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_oauth_clients")),
    )
    with op.batch_alter_table("oauth_clients", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_oauth_clients_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "sign_in_attempts",
        sa.Column("id", KEY, nullable=False),
        sa.Column("email_hash", sa.String(), nullable=False),
        sa.Column("network", sa.String(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sign_in_attempts")),
    )
    with op.batch_alter_table("sign_in_attempts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_sign_in_attempts_email_hash"), ["email_hash"], unique=False)
        batch_op.create_index(batch_op.f("ix_sign_in_attempts_made_at"), ["made_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_sign_in_attempts_network"), ["network"], unique=False)

    op.create_table(
        "spent_assertions",
        sa.Column("id_hash", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id_hash", name=op.f("pk_spent_assertions")),
    )
    with op.batch_alter_table("spent_assertions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_spent_assertions_expires_at"), ["expires_at"], unique=False)

    op.create_table(
        "users",
        sa.Column("id", KEY, nullable=False),
        sa.Column("email", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=True),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_users")),
        sa.UniqueConstraint("email", name=op.f("uq_users_email")),
    )
    op.create_table(
        "accounts",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("off_budget", sa.Boolean(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("notes", sa.String(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_accounts_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_accounts")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_accounts_budget_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "bank_links",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("provider", sa.String(), nullable=False),
        sa.Column("sealed_credentials", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("country", sa.String(), nullable=True),
        sa.Column("bank", sa.String(), nullable=True),
        sa.Column("consent_ends_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("consent_state_hash", KEY, nullable=True),
        sa.Column("trouble", sa.String(), nullable=True),
        sa.Column("message", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_bank_links_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_bank_links")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("bank_links", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bank_links_consent_state_hash"), ["consent_state_hash"], unique=False)

    op.create_table(
        "browser_sessions",
        sa.Column("id", KEY, nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("device", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_browser_sessions_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_browser_sessions")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_browser_sessions_secret_hash")),
    )
    with op.batch_alter_table("browser_sessions", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_browser_sessions_user_id"), ["user_id"], unique=False)

    op.create_table(
        "category_groups",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("income", sa.Boolean(), nullable=False),
        sa.Column("counted", sa.Boolean(), nullable=False),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("notes", sa.String(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_category_groups_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_category_groups")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_category_groups_budget_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "changes",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("user_id", KEY, nullable=True),
        sa.Column("grant_id", KEY, nullable=True),
        sa.Column("actor_name", sa.String(), nullable=True),
        sa.Column("operation", sa.String(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("approved_by", KEY, nullable=True),
        sa.Column("wrote_in_bulk", sa.Boolean(), nullable=False),
        sa.Column("touched", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("undid", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("undone_by", KEY, nullable=True),
        sa.ForeignKeyConstraint(
            ["approved_by"], ["users.id"], name=op.f("fk_changes_approved_by"), ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_changes_budget_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_changes_user_id"), ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_changes")),
        sa.UniqueConstraint("budget_id", "version", name=op.f("uq_changes_budget_id_version")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("changes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_changes_approved_by"), ["approved_by"], unique=False)
        batch_op.create_index(batch_op.f("ix_changes_user_id"), ["user_id"], unique=False)

    op.create_table(
        "grants",
        sa.Column("id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("access", sa.String(), nullable=False),
        sa.Column("toolset", sa.String(), nullable=False),
        sa.Column("all_budgets", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("last_used_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("client_id", KEY, nullable=True),
        sa.Column("resource", sa.String(), nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["client_id"], ["oauth_clients.id"], name=op.f("fk_grants_client_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_grants_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_grants")),
    )
    with op.batch_alter_table("grants", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_grants_client_id"), ["client_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_grants_user_id"), ["user_id"], unique=False)

    op.create_table(
        "holds",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("month", KEY, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_holds_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_holds")),
        sa.UniqueConstraint("budget_id", "month", name=op.f("uq_holds_budget_id_month")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "identities",
        sa.Column("id", KEY, nullable=False),
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("issuer", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("email", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_identities_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_identities")),
        sa.UniqueConstraint("issuer", "subject", name=op.f("uq_identities_issuer_subject")),
    )
    with op.batch_alter_table("identities", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_identities_user_id"), ["user_id"], unique=False)

    op.create_table(
        "imports",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=False),
        sa.Column("touched_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_imports_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "change_id", name=op.f("pk_imports")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "invitations",
        sa.Column("id", KEY, nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("budget_id", KEY, nullable=True),
        sa.Column("role", sa.String(), nullable=True),
        sa.Column("made_by", KEY, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_invitations_budget_id")),
        sa.ForeignKeyConstraint(["made_by"], ["users.id"], name=op.f("fk_invitations_made_by"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_invitations")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_invitations_secret_hash")),
    )
    with op.batch_alter_table("invitations", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_invitations_budget_id"), ["budget_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_invitations_made_by"), ["made_by"], unique=False)

    op.create_table(
        "memberships",
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_memberships_budget_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_memberships_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "budget_id", name=op.f("pk_memberships")),
    )
    with op.batch_alter_table("memberships", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_memberships_budget_id"), ["budget_id"], unique=False)

    op.create_table(
        "month_notes",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("month", KEY, nullable=False),
        sa.Column("notes", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_month_notes_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_month_notes")),
        sa.UniqueConstraint("budget_id", "month", name=op.f("uq_month_notes_budget_id_month")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "payees",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_payees_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_payees")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_payees_budget_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "posting_marks",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("schedule_id", KEY, nullable=False),
        sa.Column("through", sa.Date(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_posting_marks_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "schedule_id", name=op.f("pk_posting_marks")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "reset_links",
        sa.Column("user_id", KEY, nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("made_by", KEY, nullable=True),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["made_by"], ["users.id"], name=op.f("fk_reset_links_made_by"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_reset_links_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_reset_links")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_reset_links_secret_hash")),
    )
    op.create_table(
        "rules",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("stage", sa.String(), nullable=False),
        sa.Column("match", sa.String(), nullable=False),
        sa.Column("conditions", sa.JSON(), nullable=False),
        sa.Column("actions", sa.JSON(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_rules_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_rules")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "saved_filters",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("query", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_saved_filters_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_saved_filters")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_saved_filters_budget_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sightings",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("became", KEY, nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("bank_id", sa.String(), nullable=True),
        sa.Column("wording", sa.BigInteger(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("made_it", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_sightings_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_sightings")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("sightings", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_sightings_budget_id_account_id_date"), ["budget_id", "account_id", "date"], unique=False
        )

    op.create_table(
        "statement_mappings",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("layout", KEY, nullable=False),
        sa.Column("choices", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_statement_mappings_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_statement_mappings")),
        sa.UniqueConstraint(
            "budget_id", "account_id", "layout", name=op.f("uq_statement_mappings_budget_id_account_id_layout")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tags",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("color", sa.String(), nullable=True),
        sa.Column("notes", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_tags_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_tags")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_tags_budget_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "account_totals",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("month", KEY, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("cleared", sa.BigInteger(), nullable=False),
        sa.Column("turnover", sa.BigInteger(), nullable=False),
        sa.Column("transactions", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "account_id"],
            ["accounts.budget_id", "accounts.id"],
            name=op.f("fk_account_totals_budget_id_account_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_account_totals_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "account_id", "month", name=op.f("pk_account_totals")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "authorization_codes",
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("redirect_uri", sa.String(), nullable=True),
        sa.Column("code_challenge", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("spent_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["grant_id"], ["grants.id"], name=op.f("fk_authorization_codes_grant_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("secret_hash", name=op.f("pk_authorization_codes")),
    )
    with op.batch_alter_table("authorization_codes", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_authorization_codes_grant_id"), ["grant_id"], unique=False)

    op.create_table(
        "bank_accounts",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("link_id", KEY, nullable=False),
        sa.Column("remote_key", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("institution", sa.String(), nullable=True),
        sa.Column("currency", sa.String(), nullable=True),
        sa.Column("balance", sa.BigInteger(), nullable=True),
        sa.Column("balance_beyond_booked", sa.BigInteger(), nullable=False),
        sa.Column("consent_ends_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("account_id", KEY, nullable=True),
        sa.Column("first_day", sa.Date(), nullable=True),
        sa.Column("needs_opening", sa.Boolean(), nullable=False),
        sa.Column("opened_by", KEY, nullable=True),
        sa.Column("settled_through", sa.Date(), nullable=True),
        sa.Column("first_days", sa.JSON(), nullable=False),
        sa.Column("synced_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("not_before", sa.DateTime(timezone=True), nullable=True),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("trouble", sa.String(), nullable=True),
        sa.Column("message", sa.String(), nullable=True),
        sa.Column("gap_from", sa.Date(), nullable=True),
        sa.Column("gap_to", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "link_id"],
            ["bank_links.budget_id", "bank_links.id"],
            name=op.f("fk_bank_accounts_budget_id_link_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_bank_accounts_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_bank_accounts")),
        sa.UniqueConstraint("budget_id", "account_id", name=op.f("uq_bank_accounts_budget_id_account_id")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("bank_accounts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bank_accounts_due_at"), ["due_at"], unique=False)

    op.create_table(
        "categories",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("group_id", KEY, nullable=False),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("pinned", sa.Boolean(), nullable=False),
        sa.Column("notes", sa.String(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "group_id"],
            ["category_groups.budget_id", "category_groups.id"],
            name=op.f("fk_categories_budget_id_group_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_categories_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_categories")),
        sa.UniqueConstraint("budget_id", "group_id", "key", name=op.f("uq_categories_budget_id_group_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "changed_rows",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=False),
        sa.Column("table_name", KEY, nullable=False),
        sa.Column("row_id", KEY, nullable=False),
        sa.Column("transaction_id", KEY, nullable=True),
        sa.Column("before", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("after", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "change_id"],
            ["changes.budget_id", "changes.id"],
            name=op.f("fk_changed_rows_budget_id_change_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_changed_rows_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "change_id", "table_name", "row_id", name=op.f("pk_changed_rows")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("changed_rows", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_changed_rows_budget_id_row_id"), ["budget_id", "row_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_changed_rows_budget_id_transaction_id"),
            ["budget_id", "transaction_id"],
            unique=False,
            sqlite_where=sa.text("transaction_id IS NOT NULL"),
            postgresql_where=sa.text("transaction_id IS NOT NULL"),
        )

    op.create_table(
        "granted_budgets",
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("budget_id", KEY, nullable=False),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_granted_budgets_budget_id")),
        sa.ForeignKeyConstraint(
            ["grant_id"], ["grants.id"], name=op.f("fk_granted_budgets_grant_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("grant_id", "budget_id", name=op.f("pk_granted_budgets")),
    )
    with op.batch_alter_table("granted_budgets", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_granted_budgets_budget_id"), ["budget_id"], unique=False)

    op.create_table(
        "keyed_replies",
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("request_hash", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("budget_id", KEY, nullable=True),
        sa.Column("reply", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_keyed_replies_budget_id")),
        sa.ForeignKeyConstraint(
            ["grant_id"], ["grants.id"], name=op.f("fk_keyed_replies_grant_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("grant_id", "key", name=op.f("pk_keyed_replies")),
    )
    with op.batch_alter_table("keyed_replies", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_keyed_replies_budget_id"), ["budget_id"], unique=False)

    op.create_table(
        "proposals",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("operation", sa.String(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("resolved_ids", sa.JSON(), nullable=False),
        sa.Column("today", sa.Date(), nullable=False),
        sa.Column("summary", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("decision", sa.String(), nullable=True),
        sa.Column("decided_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("change_id", KEY, nullable=True),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_proposals_budget_id")),
        sa.ForeignKeyConstraint(["grant_id"], ["grants.id"], name=op.f("fk_proposals_grant_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_proposals")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("proposals", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_proposals_grant_id"), ["grant_id"], unique=False)

    op.create_table(
        "refresh_tokens",
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("spent_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["grant_id"], ["grants.id"], name=op.f("fk_refresh_tokens_grant_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("secret_hash", name=op.f("pk_refresh_tokens")),
    )
    with op.batch_alter_table("refresh_tokens", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_refresh_tokens_grant_id"), ["grant_id"], unique=False)

    op.create_table(
        "rule_uses",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("rule_id", KEY, nullable=False),
        sa.Column("field", sa.String(), nullable=False),
        sa.Column("transaction_ids", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "change_id"],
            ["changes.budget_id", "changes.id"],
            name=op.f("fk_rule_uses_budget_id_change_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_rule_uses_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "change_id", "id", name=op.f("pk_rule_uses")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tokens",
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("grant_id", KEY, nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["grant_id"], ["grants.id"], name=op.f("fk_tokens_grant_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("secret_hash", name=op.f("pk_tokens")),
    )
    with op.batch_alter_table("tokens", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_tokens_grant_id"), ["grant_id"], unique=False)

    op.create_table(
        "budgeted_amounts",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("category_id", KEY, nullable=False),
        sa.Column("month", KEY, nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_budgeted_amounts_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_budgeted_amounts_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_budgeted_amounts")),
        sa.UniqueConstraint(
            "budget_id", "month", "category_id", name=op.f("uq_budgeted_amounts_budget_id_month_category_id")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "carryover_switches",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("category_id", KEY, nullable=False),
        sa.Column("month", KEY, nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_carryover_switches_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_carryover_switches_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_carryover_switches")),
        sa.UniqueConstraint(
            "budget_id", "category_id", "month", name=op.f("uq_carryover_switches_budget_id_category_id_month")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "category_totals",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("category_id", KEY, nullable=False),
        sa.Column("month", KEY, nullable=False),
        sa.Column("spent", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_category_totals_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_category_totals_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "month", "category_id", name=op.f("pk_category_totals")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "schedules",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", KEY, nullable=False),
        sa.Column("account_id", KEY, nullable=True),
        sa.Column("transfer_account_id", KEY, nullable=True),
        sa.Column("payee_id", KEY, nullable=True),
        sa.Column("category_id", KEY, nullable=True),
        sa.Column("notes", sa.String(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("min_amount", sa.BigInteger(), nullable=False),
        sa.Column("max_amount", sa.BigInteger(), nullable=False),
        sa.Column("recurrence", sa.JSON(), nullable=False),
        sa.Column("exact_date", sa.Boolean(), nullable=False),
        sa.Column("open_from", sa.Date(), nullable=False),
        sa.Column("skipped", sa.JSON(), nullable=False),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.Column("posts_from", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "account_id"],
            ["accounts.budget_id", "accounts.id"],
            name=op.f("fk_schedules_budget_id_account_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_schedules_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "payee_id"],
            ["payees.budget_id", "payees.id"],
            name=op.f("fk_schedules_budget_id_payee_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "transfer_account_id"],
            ["accounts.budget_id", "accounts.id"],
            name=op.f("fk_schedules_budget_id_transfer_account_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_schedules_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_schedules")),
        sa.UniqueConstraint("budget_id", "key", name=op.f("uq_schedules_budget_id_key")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "targets",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("category_id", KEY, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=True),
        sa.Column("cap", sa.BigInteger(), nullable=True),
        sa.Column("due_date", sa.Date(), nullable=True),
        sa.Column("repeat_months", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_targets_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_targets_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_targets")),
        sa.UniqueConstraint("budget_id", "category_id", name=op.f("uq_targets_budget_id_category_id")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "rule_references",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("rule_id", KEY, nullable=False),
        sa.Column("account_id", KEY, nullable=True),
        sa.Column("category_id", KEY, nullable=True),
        sa.Column("group_id", KEY, nullable=True),
        sa.Column("payee_id", KEY, nullable=True),
        sa.Column("schedule_id", KEY, nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "account_id"],
            ["accounts.budget_id", "accounts.id"],
            name=op.f("fk_rule_references_budget_id_account_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_rule_references_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "group_id"],
            ["category_groups.budget_id", "category_groups.id"],
            name=op.f("fk_rule_references_budget_id_group_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "payee_id"],
            ["payees.budget_id", "payees.id"],
            name=op.f("fk_rule_references_budget_id_payee_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "rule_id"],
            ["rules.budget_id", "rules.id"],
            name=op.f("fk_rule_references_budget_id_rule_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "schedule_id"],
            ["schedules.budget_id", "schedules.id"],
            name=op.f("fk_rule_references_budget_id_schedule_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_rule_references_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_rule_references")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("rule_references", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_rule_references_budget_id_account_id"),
            ["budget_id", "account_id"],
            unique=False,
            sqlite_where=sa.text("account_id IS NOT NULL"),
            postgresql_where=sa.text("account_id IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_rule_references_budget_id_category_id"),
            ["budget_id", "category_id"],
            unique=False,
            sqlite_where=sa.text("category_id IS NOT NULL"),
            postgresql_where=sa.text("category_id IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_rule_references_budget_id_group_id"),
            ["budget_id", "group_id"],
            unique=False,
            sqlite_where=sa.text("group_id IS NOT NULL"),
            postgresql_where=sa.text("group_id IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_rule_references_budget_id_payee_id"),
            ["budget_id", "payee_id"],
            unique=False,
            sqlite_where=sa.text("payee_id IS NOT NULL"),
            postgresql_where=sa.text("payee_id IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_rule_references_budget_id_rule_id"), ["budget_id", "rule_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_rule_references_budget_id_schedule_id"),
            ["budget_id", "schedule_id"],
            unique=False,
            sqlite_where=sa.text("schedule_id IS NOT NULL"),
            postgresql_where=sa.text("schedule_id IS NOT NULL"),
        )

    op.create_table(
        "transactions",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("account_id", KEY, nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("payee_id", KEY, nullable=True),
        sa.Column("notes", sa.String(), nullable=True),
        sa.Column("cleared", sa.Boolean(), nullable=False),
        sa.Column("reconciled", sa.Boolean(), nullable=False),
        sa.Column("needs_review", sa.Boolean(), nullable=False),
        sa.Column("imported_id", sa.String(), nullable=True),
        sa.Column("imported_payee", sa.String(), nullable=True),
        sa.Column("schedule_id", KEY, nullable=True),
        sa.Column("due_date", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "account_id"],
            ["accounts.budget_id", "accounts.id"],
            name=op.f("fk_transactions_budget_id_account_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "payee_id"],
            ["payees.budget_id", "payees.id"],
            name=op.f("fk_transactions_budget_id_payee_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "schedule_id"],
            ["schedules.budget_id", "schedules.id"],
            name=op.f("fk_transactions_budget_id_schedule_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_transactions_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_transactions")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("transactions", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_transactions_budget_id_account_id_date_position"),
            ["budget_id", "account_id", "date", "position"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_transactions_budget_id_date_position"), ["budget_id", "date", "position"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_transactions_budget_id_imported_id"),
            ["budget_id", "imported_id"],
            unique=False,
            sqlite_where=sa.text("imported_id IS NOT NULL"),
            postgresql_where=sa.text("imported_id IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_transactions_budget_id_notes_date_position_amount"),
            ["budget_id", "notes", "date", "position", "amount"],
            unique=False,
            sqlite_where=sa.text("notes IS NOT NULL"),
            postgresql_where=sa.text("false"),
        )
        batch_op.create_index(
            batch_op.f("ix_transactions_budget_id_payee_id_date_position"),
            ["budget_id", "payee_id", "date", "position"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_transactions_budget_id_schedule_id_due_date"),
            ["budget_id", "schedule_id", "due_date"],
            unique=True,
            sqlite_where=sa.text("schedule_id IS NOT NULL"),
            postgresql_where=sa.text("schedule_id IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_transactions_to_review",
            ["budget_id", "needs_review", "account_id"],
            unique=False,
            sqlite_where=sa.text("needs_review = 1"),
            postgresql_where=sa.text("needs_review"),
        )

    op.create_table(
        "lines",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("transaction_id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("category_id", KEY, nullable=True),
        sa.Column("payee_id", KEY, nullable=True),
        sa.Column("notes", sa.String(), nullable=True),
        sa.Column("transfer_id", KEY, nullable=True),
        sa.ForeignKeyConstraint(
            ["budget_id", "category_id"],
            ["categories.budget_id", "categories.id"],
            name=op.f("fk_lines_budget_id_category_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "payee_id"],
            ["payees.budget_id", "payees.id"],
            name=op.f("fk_lines_budget_id_payee_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "transaction_id"],
            ["transactions.budget_id", "transactions.id"],
            name=op.f("fk_lines_budget_id_transaction_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "transfer_id"],
            ["lines.budget_id", "lines.id"],
            name=op.f("fk_lines_budget_id_transfer_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_lines_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_lines")),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("lines", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_lines_budget_id_category_id_transaction_id"),
            ["budget_id", "category_id", "transaction_id"],
            unique=False,
        )
        batch_op.create_index(
            batch_op.f("ix_lines_budget_id_notes_transaction_id"),
            ["budget_id", "notes", "transaction_id"],
            unique=False,
            sqlite_where=sa.text("notes IS NOT NULL"),
            postgresql_where=sa.text("false"),
        )
        batch_op.create_index(
            batch_op.f("ix_lines_budget_id_payee_id"),
            ["budget_id", "payee_id"],
            unique=False,
            sqlite_where=sa.text("payee_id IS NOT NULL"),
            postgresql_where=sa.text("payee_id IS NOT NULL"),
        )
        batch_op.create_index(
            batch_op.f("ix_lines_budget_id_transaction_id"), ["budget_id", "transaction_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_lines_budget_id_transfer_id"),
            ["budget_id", "transfer_id"],
            unique=False,
            sqlite_where=sa.text("transfer_id IS NOT NULL"),
            postgresql_where=sa.text("transfer_id IS NOT NULL"),
        )

    op.create_table(
        "taggings",
        sa.Column("budget_id", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("change_id", KEY, nullable=True),
        sa.Column("transaction_id", KEY, nullable=False),
        sa.Column("tag_id", KEY, nullable=False),
        sa.ForeignKeyConstraint(
            ["budget_id", "tag_id"],
            ["tags.budget_id", "tags.id"],
            name=op.f("fk_taggings_budget_id_tag_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(
            ["budget_id", "transaction_id"],
            ["transactions.budget_id", "transactions.id"],
            name=op.f("fk_taggings_budget_id_transaction_id"),
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["budget_id"], ["budgets.id"], name=op.f("fk_taggings_budget_id")),
        sa.PrimaryKeyConstraint("budget_id", "id", name=op.f("pk_taggings")),
        sa.UniqueConstraint(
            "budget_id", "transaction_id", "tag_id", name=op.f("uq_taggings_budget_id_transaction_id_tag_id")
        ),
        sqlite_with_rowid=False,
    )
    with op.batch_alter_table("taggings", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_taggings_budget_id_tag_id"), ["budget_id", "tag_id"], unique=False)
