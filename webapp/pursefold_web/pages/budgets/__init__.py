"""Pages for budgets and their settings."""
