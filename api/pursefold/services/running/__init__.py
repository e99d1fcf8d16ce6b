"""The other ways to run a write: as a dry run, as a proposal, under an idempotency key, or in a batch."""
