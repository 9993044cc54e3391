"""The parser: it turns one file's text into facts and diagnostics, and never sees a second file."""
