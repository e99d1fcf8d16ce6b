"""Pages for the register and Review."""
