# The 498 SEQC patients (Zhang et al. 2015; GEO GSE49711 and GSE62564), with the features that Grimes et al. (2018)
# kept. They chose both layers by survival in the training patients, so only test estimates are clean.
name: seqc
clinical:
  - file: registry:seqc/GSE49711_series_matrix.txt.gz
    id: title
    id_pattern: 'NB\d+'
    select: '^(dataset|sex|age at diagnosis|mycn status|high risk|inss stage|class label|progression|death from disease)$'
  - file: registry:seqc/GSE62564_series_matrix.txt
    id: title
    id_pattern: 'NB\d+'
    select: '^(efs|os) day$'
  - file: registry:seqc/SEQC2aCGH.csv
    select: Barcode_aCGH
layers:
  MAV-G:
    file: registry:seqc/genes_*.rda
    id_pattern: 'NB\d+'
    kind: expression
    missing_values: drop
    preselected_on_outcome: train
  MAV-J:  # splice junctions, which stand in for the second expression layer
    file: registry:seqc/junctions_*.rda
    id_pattern: 'NB\d+'
    kind: other
    missing_values: drop
    preselected_on_outcome: train
groups:
  high_risk: {column: high risk, values: [1]}
  acgh: {column: Barcode_aCGH}
endpoints:
  ALL-EFS: {column: progression, positive: [1], negative: [0]}
  ALL-OS: {column: death from disease, positive: [1], negative: [0]}
  CLASS: {column: class label, positive: [1], negative: [0]}
  HR-EFS: {column: progression, positive: [1], negative: [0], group: high_risk}
  HR-OS: {column: death from disease, positive: [1], negative: [0], group: high_risk}
survival:
  os: {time: os day, unit: days, event: death from disease, event_values: [1], censored_values: [0]}
  efs: {time: efs day, unit: days, event: progression, event_values: [1], censored_values: [0]}
covariates:
  age_over_18m: {column: age at diagnosis, unit: days, above: 1.5}
  mycn_amplified: {column: mycn status, recode: {1: 1, 0: 0}}
  stage_4: {column: inss stage, values: [4]}
marker: mycn_amplified
split: {column: dataset, train: [1], test: [2]}
gene_sets: {file: registry:annotation/h.all.v6.2.symbols.gmt}
