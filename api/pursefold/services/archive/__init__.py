"""A whole budget as one file, and back. It copies tables as they are, so it holds a new one without being told."""
