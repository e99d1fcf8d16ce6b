"""The pages of bank sync."""
