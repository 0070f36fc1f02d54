"""`python -m nbomics`."""

from nbomics.cli import app

app(prog_name="nbomics")
