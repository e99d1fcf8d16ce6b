"""The sample budget of `serve --demo`: an invented household, entered through the ordinary operations."""
