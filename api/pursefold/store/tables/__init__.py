"""Every table. They hold columns and constraints only; what a write does is in the service layer."""

# Migrations and the deletion of a budget walk the metadata, so no table may be missing from it.
from pursefold.store.tables import (  # noqa: F401
    aliases,
    attachments,
    automation,
    banks,
    cards,
    factors,
    filters,
    grants,
    imports,
    ledger,
    loans,
    log,
    notifications,
    pending,
    people,
    rates,
    signing_in,
    statements,
    targets,
    totals,
    upkeep,
    valuations,
)
