"""Pages for links to banks."""
