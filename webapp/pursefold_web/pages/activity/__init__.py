"""Pages for the activity and proposals."""
