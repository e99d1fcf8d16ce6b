"""Reports. Each builds a `Report`, which one template shows and one function writes as CSV."""
