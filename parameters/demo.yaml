# Seeded simulated cohorts with small settings: no download, and a few minutes on two cores.
# docs/parameters.md lists every parameter; those not named here keep the papers' values.
roles:
  classification:
    - {cohort: sim-large}
    - {cohort: sim-paired}
  autoencoder:
    - {cohort: sim-paired}
  discovery:
    - {cohort: sim-paired, split: false}
  prognosis:
    - {cohort: sim-large}
    - {cohort: sim-paired}
simulation: {seed: 0}
dap: {repeats: 2, trees: 100, c_splits: 4, bootstraps: 200}
nested: {folds: 3, inner_repeats: 1, controls: 2}
fusion:
  k: [10, 20, 30]
  alpha: [0.3, 0.55, 0.8]
  nested_k: [10, 20]
  nested_alpha: [0.5]
  tuning_repeats: 2
autoencoder:
  precision: float64
search:
  penalties: [0, 0.001]
  epochs: 400
  rounds: 3
  reduction: 4
  features: 120
risk_network:
  hidden: 100
  bottleneck: 50
  converged_learning_rate: 0.0005
  converged_epochs: 60
  precision: float64
evidence: {permutations: 99, converged_permutations: 24, seeds: 4}
prognosis:
  repeats: 1
  fit: {penalties: [30, 3, 0.3, 0.03], tuning_folds: 3, screened_size: 60, signature_size: 15}
  rescale: [sim-shifted]
transfer:
  folds: 5
  repeats: 2
  drop: 0.25
  boosting_rounds: 30
  boosting_features: 100
ledger:
  data_sets:
    p1_498:
      cohort: sim-large
      patients: simulated
      layers: {MAV-G: {name: rnaseq, data: simulated}, AG1-G: {name: array, data: simulated}}
    p1_145:
      cohort: sim-paired
      patients: simulated
      layers: {AG1-G: {name: expression, data: simulated}, CNV-G: {name: copy_number, data: simulated}}
    p1_145_patients: {cohort: sim-paired, patients: simulated}
    p2_training:
      cohort: sim-paired
      patients: simulated
      layers: {expression: {name: expression, data: simulated}, copy_number: {name: copy_number, data: simulated}}
    p2_internal:
      cohort: sim-cn-only
      patients: simulated
      layers: {copy_number: {name: copy_number, data: simulated}}
    p2_external:
      cohort: sim-shifted
      patients: simulated
      layers: {expression: {name: expression, data: simulated}}
