"""Full-text search over passages, with tantivy."""
