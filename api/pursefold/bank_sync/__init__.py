"""Links to banks, and syncing them."""
