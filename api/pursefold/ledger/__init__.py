"""The reads and writes that several packages share. It has no operations."""
