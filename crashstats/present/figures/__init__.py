"""Figures: each function turns tidy frames into a `Picture`."""
