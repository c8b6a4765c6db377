"""Preparing training rows, fitting any classifier to them, and scoring it."""
