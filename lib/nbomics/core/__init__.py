"""Folds, seeds, the cache and the parallel map."""
