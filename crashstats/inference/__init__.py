"""Variances, intervals and tests, for any estimate."""
