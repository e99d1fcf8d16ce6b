"""Pages on which people let apps and scripts in, and take that back."""
