# 569 TCGA glioma patients, from the PORPOISE tables (Chen et al.): the worked example of docs/own-cohort.md.
# One wide table holds everything, with a row for each slide.
name: glioma
clinical:
  file: &table registry:glioma/tcga_gbmlgg_all_clean.csv.zip
  id: case_id
  drop: _(rnaseq|cnv|mut)$
layers:
  expression: {file: *table, select: _rnaseq$, strip: _rnaseq$}
  copy_number: {file: *table, select: _cnv$, strip: _cnv$}
  mutations: {file: *table, select: _mut$, strip: _mut$, kind: mutation}
endpoints:
  GBM: {column: oncotree_code, positive: [GBM], negative: [AASTR, AOAST, ASTR, OAST, ODG]}
survival:
  os: {time: survival_months, unit: months, event: censorship, event_values: [0], censored_values: [1]}
covariates:
  age: {column: age, unit: years}
  female: is_female
batch: site
gene_sets: {file: registry:annotation/h.all.v6.2.symbols.gmt}
# No split: the table's own `train` column holds out no GBM patient, so the nested estimates serve.
