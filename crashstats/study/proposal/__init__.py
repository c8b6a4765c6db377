"""A first study file, proposed from a table and its outcome."""
