"""Regressions by maximum likelihood, and what is derived from their coefficients."""
