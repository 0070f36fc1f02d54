"""Nesting, permutations and the ledger."""
