"""Rules: editing them, and running them."""
