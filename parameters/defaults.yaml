# The papers' method settings and no data: what `nbomics run --cohort study.yaml` uses.
# docs/parameters.md lists every parameter and its default. Add here those that you want to change.
seed: 0
