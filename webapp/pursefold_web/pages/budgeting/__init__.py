"""Pages for budgeting a month."""
