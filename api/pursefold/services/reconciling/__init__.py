"""Bringing an account and its bank to the same figure."""
