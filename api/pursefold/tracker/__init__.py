"""The simple toolset: an expense tracker on the same ledger."""
