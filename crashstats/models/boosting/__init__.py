"""Gradient boosting, and its explanations."""
