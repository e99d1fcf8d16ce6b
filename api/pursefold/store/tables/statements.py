"""What is remembered of the statements of an account."""
