"""Backups, and checking what is stored."""
