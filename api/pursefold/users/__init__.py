"""Users, signing in, members and tokens."""
