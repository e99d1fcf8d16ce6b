"""Pages about people: signing up and in, one's account, administration and sharing."""
