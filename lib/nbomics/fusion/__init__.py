"""Similarity network fusion, rSNF and INF."""
