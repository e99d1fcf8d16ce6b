"""What every operation stands on: the caller, the snapshot, the write path and the resolver."""
