"""Apps that connect by OAuth: who they are, what a person allowed them, and their tokens."""
