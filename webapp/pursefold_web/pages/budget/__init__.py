"""The Budget page: a month of envelopes, and the panel beside it."""
