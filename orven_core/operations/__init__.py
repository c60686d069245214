"""One function for each use case, shared by the CLI and the MCP server."""
