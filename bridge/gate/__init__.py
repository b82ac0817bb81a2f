"""`askbridge gate`: an MCP server on standard input and output that stands for another, and holds chosen calls."""
