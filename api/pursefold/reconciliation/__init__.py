"""Comparing an account with its bank, and locking what agrees."""
