# The 498 SEQC patients with all their features, for the `paper` profile. The layouts of the three layers' files are
# inferred, not seen, so `checks` tests them on first contact: docs/paper-profile.md says what to do if one fails.
name: seqc
clinical:
  - file: registry:seqc/GSE49711_series_matrix.txt.gz
    id: title
    id_pattern: &number 'NB\D*(\d{3})'  # SEQC_NB001, SEQC NB patient 001 and NB001 are one patient
    select: '^(dataset|sex|age at diagnosis|mycn status|high risk|inss stage|class label|progression|death from disease)$'
  - file: registry:seqc/GSE62564_series_matrix.txt
    id: title
    id_pattern: *number
    select: '^(efs|os) day$'
layers:
  AG1-G:
    file: registry:seqc/GSE49710_series_matrix.txt.gz
    id: title
    id_pattern: *number
    kind: expression
    missing_values: drop
    array:
      format: series_matrix
      platform: {file: registry:seqc/GPL16876.txt, gene: GeneSymbol}
  CNV-G:
    file: registry:seqc/acgh/*.txt.gz
    id_pattern: *number
    kind: copy_number
    missing_values: drop
    array:
      format: cgh
      samples:
        file: seqc_cgh_arrays.tsv
        prefer: {series: [GSE45480, GSE56109, GSE25771, GSE35953]}  # as the paper lists them; the first has 129 of the 145
      build: hg19
      positions: ['registry:formats/agilentCgh4x44k_hg19.txt.gz', 'registry:annotation/agilentCgh2x105k_hg19.txt.gz']
      genes: {file: registry:annotation/grch37.rda, build: hg19}
  MAV-G:
    file: registry:seqc/GSE49711_SEQC_NB_MAV_G_log2.20121127.txt.gz
    patients: columns
    id_pattern: *number
    kind: expression
    missing_values: drop
groups:
  high_risk: {column: high risk, values: [1]}
  acgh: {with_layers: [CNV-G]}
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
checks:
  counts:  # Table 1 of Francescatto et al.
    - {layers: AG1-G, endpoint: ALL-EFS, train: 249, test: 249}
    - {layers: MAV-G, endpoint: ALL-OS, train: 249, test: 249}
    - {layers: [AG1-G, MAV-G], endpoint: CLASS, train: 136, test: 136}
    - {layers: [AG1-G, MAV-G], endpoint: HR-EFS, train: 86, test: 90}
    - {layers: [AG1-G, MAV-G], endpoint: HR-OS, train: 86, test: 90}
    - {layers: CNV-G, endpoint: ALL-EFS, train: 71, test: 74}
    - {layers: CNV-G, endpoint: CLASS, train: 42, test: 45}
  markers:
    - {layer: AG1-G, feature: MYCN, covariate: mycn_amplified}
    - {layer: CNV-G, feature: MYCN, covariate: mycn_amplified}
    - {layer: MAV-G, feature: MYCN, covariate: mycn_amplified}
  agreement:
    - {layers: [AG1-G, MAV-G]}
  dosage:
    - {copy_number: CNV-G, expression: MAV-G}
