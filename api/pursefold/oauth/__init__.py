"""The OAuth authorization server, and bearer checks for the REST and MCP doors."""
