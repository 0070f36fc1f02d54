# The papers' complete public data at full size: 76 single-dataset runs and 56 integrations. It needs a network
# connection or NBOMICS_DATA, and has been run on simulated stand-ins only: see docs/paper-profile.md.
# docs/parameters.md lists every parameter; those not named here keep the papers' values.
cohorts:
  seqc: ../data/cohorts/seqc_complete.yaml
  target: ../data/cohorts/target_complete.yaml
  depuydt: ../data/cohorts/depuydt.yaml
roles:
  classification:
    - {cohort: seqc, layers: [AG1-G, MAV-G]}
    - {cohort: seqc, name: seqc-145, group: acgh, endpoints: [ALL-EFS, ALL-OS, CLASS]}
  autoencoder:
    - {cohort: seqc, name: seqc-145, group: acgh, layers: [AG1-G, CNV-G], endpoints: [ALL-EFS, ALL-OS]}
  discovery:
    - {cohort: target, group: discovery, split: false}
  prognosis:
    - {cohort: seqc, layers: [AG1-G, MAV-G]}
    - {cohort: target, group: discovery, split: false}
prognosis:
  rescale: [seqc, depuydt]  # other platforms than TARGET's
ledger:
  data_sets:
    p1_498:
      cohort: seqc
      patients: same
      layers:
        MAV-G: &mav {name: MAV-G, data: same}
        AG1-G: &agilent {name: AG1-G, data: same}  # as its submitters normalised it
    p1_145:
      cohort: seqc-145
      patients: same
      layers: {MAV-G: *mav, AG1-G: *agilent, CNV-G: {name: CNV-G, data: same}}
    p1_145_patients: {cohort: seqc, group: acgh, patients: same}
    p2_training:
      cohort: target
      patients: subset  # 188 have both layers in the public files; the paper had 190
      layers: {expression: {name: expression, data: same}, copy_number: {name: copy_number, data: same}}
    p2_internal:
      cohort: target-cn-only
      patients: stand-in  # more patients than the paper's 190, which it does not list
      layers: {copy_number: {name: copy_number, data: same}}
    p2_external:
      cohort: seqc
      patients: same
      layers: {expression: {name: expression, data: same}}
evidence: {permutations: 999, converged_permutations: 99}
