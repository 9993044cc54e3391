"""The long-running process, which watches a vault, indexes it, and commits and syncs it."""
