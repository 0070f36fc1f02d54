# High-risk copy-number profiles (Depuydt et al. 2018). Platform is confounded with the contributing cohort, and the
# platforms' scales differ. Some patients are probably also in SEQC, so the two are not independent validations.
name: depuydt
clinical: {file: registry:depuydt/samples.txt, id: Name}
include: {column: Cohort, except_values: [COG]}  # the COG patients overlap TARGET
layers:
  copy_number:
    file: registry:depuydt/segments.txt
    id: Name
    segments:
      build: hg19
      start: min
      end: max
      value: logratio
      genes: {file: registry:annotation/grch37.rda, build: hg19}
groups:
  high_risk: {}  # everyone
survival:
  os: {time: OStime, unit: days, event: OS, event_values: [1], censored_values: [0]}
  efs: {time: EFStime, unit: days, event: EFS, event_values: [1], censored_values: [0]}
covariates:
  age_over_18m: {column: Age, unit: days, above: 1.5}
  mycn_amplified: {column: MYCN, recode: {1: 1, 0: 0}}
  stage_4: {column: Stage, values: [4]}
marker: mycn_amplified
batch: Platform
