"""Other ways to sign in, invitations, and what guards them."""
