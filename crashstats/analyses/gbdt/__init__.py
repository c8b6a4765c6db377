"""Gradient boosting, with its explanations."""
