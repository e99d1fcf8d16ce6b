"""The register, entry on a phone, and the review queue."""
