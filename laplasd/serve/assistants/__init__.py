"""The MCP server, which offers the operations to an AI assistant as tools."""
