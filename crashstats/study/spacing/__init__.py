"""Severity by the distance from a crash to its traffic detector."""
