"""What each import reported."""
