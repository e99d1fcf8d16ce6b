"""Users, their sessions and their tokens. No token can reach any of this."""
