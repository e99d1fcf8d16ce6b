"""Bank statements, and matching what banks report."""
