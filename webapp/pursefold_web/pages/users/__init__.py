"""Pages for signing in, and users' own accounts."""
