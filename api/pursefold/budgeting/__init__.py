"""Months, envelopes and targets."""
