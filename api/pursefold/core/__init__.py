"""The caller, the snapshot, the write path and the resolver, and how operations, routes and tools are declared."""
