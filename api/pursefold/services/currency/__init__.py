"""Correcting the currency of a budget. Nothing is converted: 1,200.00 dollars become 1,200 yen."""
