"""Actual Budget's export: a zip of db.sqlite and metadata.json."""
