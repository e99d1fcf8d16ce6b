"""The change log: reading it, undoing what it holds, and erasing it."""
