"""The journal style, and plots drawn from tables alone."""
