"""One file's text in, facts and diagnostics out. Nothing here sees a second file."""
