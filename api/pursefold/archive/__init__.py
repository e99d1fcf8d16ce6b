"""Exporting a budget as an archive, and restoring one."""
