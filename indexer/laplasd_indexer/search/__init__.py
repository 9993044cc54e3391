"""Full-text search with tantivy: analysis, queries, ranking, snippets and passages."""
