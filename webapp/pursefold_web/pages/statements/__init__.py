"""Importing bank statements."""
