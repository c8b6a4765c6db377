"""Predictive models and their explanations."""
