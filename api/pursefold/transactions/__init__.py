"""Entering, editing, finding and reviewing transactions."""
