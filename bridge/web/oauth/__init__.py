"""OAuth for /mcp, on the MCP SDK's authorization routes. `bridge.core.connections` has the rules of its tokens."""
