"""The pages, the app that joins all three doors, and the command line."""
