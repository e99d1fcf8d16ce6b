"""Every table. They hold columns and constraints only; what a write does is in the service layer."""

from pursefold.store.tables import (
    automation,
    base,
    grants,
    imports,
    ledger,
    log,
    pending,
    people,
    signing_in,
    statements,
    targets,
    totals,
)

__all__ = [
    "automation",
    "base",
    "grants",
    "imports",
    "ledger",
    "log",
    "pending",
    "people",
    "signing_in",
    "statements",
    "targets",
    "totals",
]
