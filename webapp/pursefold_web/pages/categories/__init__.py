"""Pages for categories and their groups."""
