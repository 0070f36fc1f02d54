"""Maintainers' commands, called by the Makefile."""
