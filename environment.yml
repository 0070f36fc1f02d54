# The packages come from pyproject.toml and their versions from constraints.txt.
name: nbomics
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
