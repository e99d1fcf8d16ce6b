"""A new user's first budget."""
