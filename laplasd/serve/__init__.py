"""The servers through which programs call the operations: socket, HTTP, MCP and LSP."""
