"""Full-text search over documents, with tantivy."""
