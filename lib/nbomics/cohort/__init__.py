"""Cohort descriptions, readers, downloads and simulation."""
