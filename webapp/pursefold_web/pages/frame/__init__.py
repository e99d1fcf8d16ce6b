"""The pages and the answers that belong to the frame, and so to no one feature."""
