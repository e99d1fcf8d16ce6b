"""A bank's table, whose layout is found from what it holds."""
