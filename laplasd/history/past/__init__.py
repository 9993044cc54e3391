"""Read the past from git's objects, with no checkout."""
