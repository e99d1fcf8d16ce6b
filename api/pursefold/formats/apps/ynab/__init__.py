"""YNAB, which gives a budget as two tables or, through its API, as JSON."""
