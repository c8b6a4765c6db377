"""Descriptive and inferential statistics, as tidy frames."""
