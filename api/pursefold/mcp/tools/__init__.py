"""The tools, by subject. Importing a module puts its tools in the table."""

from pursefold.mcp.tools import accounts, automation, budgeting, categories, reports, transactions

__all__ = ["accounts", "automation", "budgeting", "categories", "reports", "transactions"]
