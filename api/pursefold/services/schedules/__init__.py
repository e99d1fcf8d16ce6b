"""Schedules: editing them, matching transactions to them, and posting them."""
