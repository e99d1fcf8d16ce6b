"""Bank sync: linking a provider, mapping its accounts, and fetching their rows."""
