"""Rows from a bank, by file or by sync, on their way into an account."""
