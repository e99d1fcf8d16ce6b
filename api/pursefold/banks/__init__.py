"""Sync providers, one module a provider, behind one protocol."""
