"""Autoencoders, comparators, clustering, transfer and enrichment."""
