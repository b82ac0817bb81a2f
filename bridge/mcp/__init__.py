"""The MCP surface: tools and their descriptions."""
