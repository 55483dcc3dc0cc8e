"""`everyagent mcp serve`. Nothing else imports the MCP SDK, which takes half a second to load."""
