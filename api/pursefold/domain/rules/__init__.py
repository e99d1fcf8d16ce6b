"""Rules, with the conditions, actions and ranking of Actual Budget."""
