"""The study file, its coded data, and the one runner of its analyses."""
