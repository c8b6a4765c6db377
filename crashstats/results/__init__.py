"""Writing, reading, comparing, citing and archiving result tables."""
