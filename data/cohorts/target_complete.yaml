# TARGET-NBL (dbGaP phs000218, substudy phs000467) with its whole expression array, for the `paper` profile.
name: target
clinical:
  - file: registry:target/data_clinical_patient.txt
    id: PATIENT_ID
    id_pattern: &code 'TARGET-30-([A-Z]{6})'
    drop: CENS$  # EFSCENS is mostly missing, and contradicts FIRST_EVENT
  - file: registry:target/data_clinical_sample.txt
    id: PATIENT_ID
    id_pattern: *code
    select: ^MYCN$
layers:
  expression:  # Affymetrix exon arrays, whatever the file's name says
    file: registry:target/data_mrna_agilent_microarray.txt
    patients: columns
    feature: Hugo_Symbol
    id_pattern: 'TARGET-30-([A-Z]{6})(?!-0[24])'  # samples 02 and 04 were taken at relapse
    repeats: first
    missing_values: drop
  copy_number:
    file: registry:target/segments.rda
    id: Sample
    segments:
      build: hg19
      value: Seg_CN
      genes: {file: registry:annotation/grch37.rda, build: hg19}
groups:
  high_risk: {column: RISK_GROUP, values: [High Risk]}
  high_risk_expression: {within: high_risk, with_layers: [expression]}
  discovery: {within: high_risk, with_layers: [expression, copy_number]}
  copy_number_only: {within: high_risk, with_layers: [copy_number], without_layers: [expression]}
endpoints:
  ALL-EFS:
    column: FIRST_EVENT
    positive: &events [Death, Event, Progression, Relapse, Second Malignant Neoplasm]
    negative: [Censored]
  ALL-OS: {column: OS_STATUS, positive: ['1:DECEASED'], negative: ['0:LIVING']}
survival:
  os: {time: OS_DAYS, unit: days, event: OS_STATUS, event_values: ['1:DECEASED'], censored_values: ['0:LIVING']}
  efs: {time: EFS_TIME, unit: days, event: FIRST_EVENT, event_values: *events, censored_values: [Censored]}
covariates:
  age_over_18m: {column: AGE_IN_DAYS, unit: days, above: 1.5}
  mycn_amplified: {column: MYCN, recode: {Amplified: 1, Not Amplified: 0}}
  stage_4: {column: INSS_STAGE, values: [Stage 4]}
marker: mycn_amplified
gene_sets: {file: registry:annotation/h.all.v6.2.symbols.gmt}
validation:
  target-cn-only: {group: copy_number_only}
  seqc: {description: seqc_complete.yaml, group: high_risk, layers: {expression: MAV-G}}
  depuydt: {description: depuydt.yaml}
checks:
  markers:
    - {layer: expression, feature: MYCN, covariate: mycn_amplified}
    - {layer: copy_number, feature: MYCN, covariate: mycn_amplified}
  dosage:
    - {copy_number: copy_number, expression: expression}
