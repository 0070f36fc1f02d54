"""Parameters, notebook execution and the report."""
