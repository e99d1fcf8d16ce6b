"""Transactions: drafts of them, saving, entering, editing and finding them."""
