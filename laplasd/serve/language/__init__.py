"""The language server, which gives editors completion, links and diagnostics over LSP."""
