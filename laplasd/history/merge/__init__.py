"""Three-way merges that understand notes, and never write a marker."""
