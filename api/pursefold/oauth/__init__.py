"""Bearer checks for the REST and MCP doors."""
