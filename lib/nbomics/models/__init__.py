"""Saving fitted models and scoring new patients."""
