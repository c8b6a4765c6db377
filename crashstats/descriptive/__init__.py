"""Descriptive statistics, as tidy frames."""
