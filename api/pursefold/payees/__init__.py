"""Payees."""
