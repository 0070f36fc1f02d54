# Real patients with part of the papers' features, at the papers' method settings.
# docs/parameters.md lists every parameter; those not named here keep the papers' values.
cohorts:
  seqc: ../data/cohorts/seqc.yaml
  target: ../data/cohorts/target.yaml
  depuydt: ../data/cohorts/depuydt.yaml
roles:
  classification:
    - {cohort: seqc}
    - {cohort: target, group: discovery}  # stands in for the 145-patient cohort
  autoencoder:
    - {cohort: target, group: discovery}
    # The paper's own 145 patients, without their copy number but with an untainted test set.
    - {cohort: seqc, name: seqc-145, group: acgh, endpoints: [ALL-EFS, ALL-OS]}
  discovery:
    - {cohort: target, group: discovery, split: false}
  prognosis:
    - {cohort: seqc, layers: [MAV-G]}  # MAV-J's preselection would win any comparison on training patients
    - {cohort: target, group: discovery, split: false}  # its seeded test split is tainted, so all of it trains
search:
  features: 1000
evidence: {permutations: 199, converged_permutations: 39, seeds: 10}
prognosis:
  committed: {seqc: ridge, target: late_fusion}  # chosen on training patients: docs/methods/prognosis.md
  fit: {min_level_patients: 0}  # the models as they were when first tested
  groups: [high_risk]
  rescale: [seqc, depuydt]  # other platforms than TARGET's
transfer:
  boosting_features: 250
ledger:
  data_sets:
    p1_498:
      cohort: seqc
      patients: same
      layers: {MAV-G: {name: MAV-G, data: subset}, AG1-G: {name: MAV-J, data: stand-in}}
    p1_145:
      cohort: target
      patients: stand-in
      layers: {AG1-G: {name: expression, data: stand-in}, CNV-G: {name: copy_number, data: stand-in}}
    p1_145_patients: {cohort: seqc, group: acgh, patients: same}  # their clinical rows, for Table 1
    p2_training:
      cohort: target
      patients: subset
      layers: {expression: {name: expression, data: subset}, copy_number: {name: copy_number, data: same}}
    p2_internal:
      cohort: target-cn-only
      patients: stand-in  # more patients than the paper's 190, which it does not list
      layers: {copy_number: {name: copy_number, data: same}}
    p2_external:
      cohort: seqc
      patients: subset  # only the test half is untainted
      layers: {expression: {name: expression, data: subset}}
