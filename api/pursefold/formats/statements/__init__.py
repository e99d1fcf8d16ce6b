"""Bank statements, in whichever format: from bytes to dated amounts."""
