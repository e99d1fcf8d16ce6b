"""Clients of the bank providers. Each has a module, and all offer the same calls."""
