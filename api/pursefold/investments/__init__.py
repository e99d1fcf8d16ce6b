"""Investments and property: their value, and what of it was contributed."""
