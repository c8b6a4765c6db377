"""Seeded simulations with a planted truth. `python -m simulations` runs them all."""
