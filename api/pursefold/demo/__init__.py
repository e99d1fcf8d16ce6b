"""The sample budget."""
