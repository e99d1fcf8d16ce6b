"""PDF statements: from words and their positions to a table that the balances of the file prove."""
