"""Running a write: at once, as a dry run or as a proposal, and only once for a key."""
