"""How each locale writes amounts, dates and messages."""
