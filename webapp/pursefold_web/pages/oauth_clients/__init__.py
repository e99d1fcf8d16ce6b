"""Pages for connected apps and tokens."""
