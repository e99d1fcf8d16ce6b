"""The tools, by subject. Importing a module puts its tools in the table."""

from pursefold.mcp.tools import (
    accounts,
    automation,
    budgeting,
    categories,
    payees,
    reconciling,
    reports,
    tracker,
    transactions,
    trends,
)

__all__ = [
    "accounts",
    "automation",
    "budgeting",
    "categories",
    "payees",
    "reconciling",
    "reports",
    "tracker",
    "transactions",
    "trends",
]
