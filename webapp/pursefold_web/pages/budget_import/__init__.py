"""Pages for moving a budget in and out."""
