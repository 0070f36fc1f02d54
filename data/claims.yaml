# Every quantitative claim of the two papers, and where our counterpart lies in a run's tables.
#   P1: Francescatto et al. 2018, Multi-omics integration for neuroblastoma clinical endpoint prediction.
#   P2: Zhang et al. 2018, Deep learning-based multi-omics data integration reveals two prognostic
#       subtypes in high-risk neuroblastoma.
# A section's fields are the defaults of its claims. docs/methods/ledger.md explains each field.

# ---------------------------------------------------------------- P1

- paper: P1
  place: Background
  data_sets: [p1_498]
  untestable: quoted from other studies
  claims:
    - {claim: New cases a year in the United States, kind: count, published: 700}
    - {claim: Share of all tumours with MYCN amplification, kind: share, published: 0.22}

- paper: P1
  place: Methods
  kind: count
  table: patient_flow
  column: patients
  claims:
    - {claim: Patients with both expression layers, published: 498, data_sets: [p1_498], where: {kind: all_layers}}
    - {claim: Patients who also have aCGH, published: 145, data_sets: [p1_145_patients], table: table1, endpoint: ALL-OS, summary: sum}

- paper: P1
  place: Table 1
  data_sets: [p1_498]
  kind: count
  table: table1
  column: patients
  claims:
    - {claim: "498 cohort, ALL-EFS: training patients", published: 249, endpoint: ALL-EFS, where: {part: train}}
    - {claim: "498 cohort, ALL-EFS: test patients", published: 249, endpoint: ALL-EFS, where: {part: test}}
    - {claim: "498 cohort, ALL-OS: training patients", published: 249, endpoint: ALL-OS, where: {part: train}}
    - {claim: "498 cohort, ALL-OS: test patients", published: 249, endpoint: ALL-OS, where: {part: test}}
    - {claim: "498 cohort, CLASS: training patients", published: 136, endpoint: CLASS, where: {part: train}}
    - {claim: "498 cohort, CLASS: test patients", published: 136, endpoint: CLASS, where: {part: test}}
    - {claim: "498 cohort, HR-EFS: training patients", published: 86, endpoint: HR-EFS, where: {part: train}}
    - {claim: "498 cohort, HR-EFS: test patients", published: 90, endpoint: HR-EFS, where: {part: test}}
    - {claim: "498 cohort, HR-OS: training patients", published: 86, endpoint: HR-OS, where: {part: train}}
    - {claim: "498 cohort, HR-OS: test patients", published: 90, endpoint: HR-OS, where: {part: test}}

- paper: P1
  place: Table 1
  data_sets: [p1_145_patients]
  kind: count
  table: table1
  column: patients
  claims:
    - {claim: "145 cohort, ALL-EFS: training patients", published: 71, endpoint: ALL-EFS, where: {part: train}}
    - {claim: "145 cohort, ALL-EFS: test patients", published: 74, endpoint: ALL-EFS, where: {part: test}}
    - {claim: "145 cohort, ALL-OS: training patients", published: 71, endpoint: ALL-OS, where: {part: train}}
    - {claim: "145 cohort, ALL-OS: test patients", published: 74, endpoint: ALL-OS, where: {part: test}}
    - {claim: "145 cohort, CLASS: training patients", published: 42, endpoint: CLASS, where: {part: train}}
    - {claim: "145 cohort, CLASS: test patients", published: 45, endpoint: CLASS, where: {part: test}}

- paper: P1
  place: Results, single data sets (Fig. 2)
  data_sets: [p1_498]
  kind: mcc
  relation: ">"
  published: 0
  table: single_dataset
  column: mcc_test
  summary: mean
  tainted: tainted_test
  note: The text states these comparisons in words. We read each as a difference of mean test MCCs.
  claims:
    - {claim: "CLASS is the easiest endpoint: its MCC minus that of ALL-EFS", layers: [MAV-G], endpoint: CLASS, minus: {endpoint: ALL-EFS}}
    - {claim: "CLASS is the easiest endpoint: its MCC minus that of ALL-OS", layers: [MAV-G], endpoint: CLASS, minus: {endpoint: ALL-OS}, headline: true}
    - {claim: "High-risk endpoints are hard: ALL-EFS minus HR-EFS", layers: [MAV-G], endpoint: ALL-EFS, minus: {endpoint: HR-EFS}}
    - {claim: "High-risk endpoints are hard: ALL-OS minus HR-OS", layers: [MAV-G], endpoint: ALL-OS, minus: {endpoint: HR-OS}, headline: true}
    - {claim: "The classifiers do alike: RF minus LSVM", relation: "=", layers: [MAV-G], where: {classifier: rf}, minus: {where: {classifier: lsvm}}}
    - {claim: "The rankings do alike: native minus KBest", relation: "=", layers: [MAV-G], where: {ranking: native}, minus: {where: {ranking: kbest}}}
    - {claim: "The expression layers do alike: MAV-G minus AG1-G", relation: "=", layers: [MAV-G], minus: {layers: [AG1-G]}}
    - {claim: "The 145 cohort does worse: 498 minus 145, AG1-G, ALL-OS", layers: [AG1-G], endpoint: ALL-OS, minus: {data_sets: [p1_145]}}
    - {claim: "Copy number alone does poorly: AG1-G minus CNV-G", data_sets: [p1_145], layers: [AG1-G], minus: {layers: [CNV-G]}}

- paper: P1
  place: Results, integration (Fig. 3)
  data_sets: [p1_145]
  kind: mcc
  published: 0
  table: delta_mcc
  column: delta
  summary: mean
  where: {estimate: test}
  honest: {where: {estimate: chosen}}
  note: >-
    The text states these in words. We read each as a mean ΔMCC on test patients. The paper's ΔMCC is the best
    of three minus the best of two, which leans upward; the honest value picks both sides on training patients.
  claims:
    - {claim: ΔMCC of AG1-G with MAV-G is about zero, data_sets: [p1_498], layers: [AG1-G, MAV-G], headline: true}
    - {claim: "AG1-G with CNV-G improves ALL-EFS: ΔMCC", relation: ">", layers: [AG1-G, CNV-G], endpoint: ALL-EFS, headline: true}
    - {claim: "AG1-G with CNV-G leaves ALL-OS unchanged: ΔMCC", layers: [AG1-G, CNV-G], endpoint: ALL-OS}
    - {claim: "AG1-G with CNV-G leaves CLASS unchanged: ΔMCC", layers: [AG1-G, CNV-G], endpoint: CLASS}
    - {claim: "MAV-G with CNV-G does not improve ALL-EFS: ΔMCC", layers: [MAV-G, CNV-G], endpoint: ALL-EFS}
    - claim: "The classifier makes no difference: ΔMCC of RF minus that of LSVM"
      data_sets: [p1_498, p1_145]
      where: {classifier: rf}
      minus: {where: {classifier: lsvm}}

- paper: P1
  place: Results, compactness (Fig. 4a)
  data_sets: [p1_498, p1_145]
  table: inf_compactness
  who: null
  where: {cohort: (pooled), against: juxt}
  claims:
    - claim: "INF's lists are shorter than juxt's: Wilcoxon p"
      kind: p
      published: 2.453e-8
      column: p_wilcoxon
      headline: true
      note: INF's list is a subset of both others, so these tests are significant largely by construction.
    - {claim: "INF's lists are shorter than rSNF's: Wilcoxon p", kind: p, published: 3.803e-9, column: p_wilcoxon, where: {against: rsnf}}
    - claim: INF runs that failed for want of 5 features
      kind: share
      published: 15
      out_of: 56
      column: inf_failed
      over: runs
      note: Counts of runs are compared as shares, since the number of runs follows from the layers and endpoints at hand.

- paper: P1
  place: Results, compactness (Fig. 4a)
  data_sets: [p1_498, p1_145]
  kind: share
  table: inf_wins
  out_of: 41
  column: better
  over: runs
  claims:
    - claim: INF beats juxt in cross-validation
      published: 33
      where: {against: juxt, estimate: cv}
      honest: &nested {where: {estimate: nested}}
      headline: true
      note: 33 of 41 is 80.5%, which the paper prints as 81%.
    - {claim: INF beats rSNF in cross-validation, published: 35, where: {against: rsnf, estimate: cv}, honest: *nested}
    - {claim: INF is similar to juxt in cross-validation, published: 7, column: similar, where: {against: juxt, estimate: cv}, honest: *nested}
    - {claim: INF is similar to rSNF in cross-validation, published: 5, column: similar, where: {against: rsnf, estimate: cv}, honest: *nested}
    - {claim: INF beats juxt on test patients, published: 14, where: {against: juxt, estimate: test}, headline: true}
    - {claim: INF beats rSNF on test patients, published: 16, where: {against: rsnf, estimate: test}}

- paper: P1
  place: Results, mixedness (Fig. 4b-e)
  kind: share
  table: mixedness
  claims:
    - {claim: "145 cohort: signatures with Prop50 of 40 or more", published: 0.10, data_sets: [p1_145], counting: {prop50: {at_least: 40}}}
    - {claim: "498 cohort: signatures with Prop50 of 40 or more", published: 0.06, data_sets: [p1_498], counting: {prop50: {at_least: 40}}}
    - claim: Signatures led by copy number that come from rSNF
      published: 20
      out_of: 24
      data_sets: [p1_145]
      where: {major_kind: copy_number}
      counting: {method: rsnf}

- paper: P1
  place: Results, mixedness (Fig. 4b-e)
  data_sets: [p1_145]
  kind: share
  table: dominant_layers
  column: dominated
  over: signatures
  claims:
    - {claim: "498 cohort: MAV-G leads the AG1-G/MAV-G signatures", published: 1, data_sets: [p1_498], layers: [AG1-G, MAV-G], layer: MAV-G}
    - {claim: "145 cohort: MAV-G leads the AG1-G/MAV-G signatures", published: 1, layers: [AG1-G, MAV-G], layer: MAV-G}
    - {claim: CNV-G leads the AG1-G/CNV-G signatures, published: 15, out_of: 33, layers: [AG1-G, CNV-G], layer: CNV-G}
    - {claim: CNV-G leads the CNV-G/MAV-G signatures, published: 9, out_of: 33, layers: [CNV-G, MAV-G], layer: CNV-G}

- paper: P1
  place: Results, where INF does better
  data_sets: [p1_498, p1_145]
  kind: share
  table: inf_scenarios
  absent: INF gave no model with that classifier
  where: {estimate: cv+test}
  honest: {where: {estimate: test}}
  out_of: 14
  note: >-
    The paper gives counts; each classifier has 14 runs, failed ones included, while our shares are of the runs in
    which INF gave a model. Scenario 2 as printed has no absolute value, so it would count any loss as similar.
  claims:
    - {claim: "RF: INF is similar to or better than both", published: 7, where: {classifier: rf, ranking: native}, counting: {scenario_2: true}}
    - {claim: "RF KBest: INF is similar to or better than both", published: 10, where: {classifier: rf, ranking: kbest}, counting: {scenario_2: true}}
    - {claim: "LSVM: INF is similar to or better than both", published: 5, where: {classifier: lsvm, ranking: native}, counting: {scenario_2: true}}
    - {claim: "LSVM KBest: INF is similar to or better than both", published: 7, where: {classifier: lsvm, ranking: kbest}, counting: {scenario_2: true}}
    - {claim: "RF: INF is at least equal to both", published: 1, where: {classifier: rf, ranking: native}, counting: {scenario_1: true}}
    - {claim: "RF KBest: INF is at least equal to both", published: 3, where: {classifier: rf, ranking: kbest}, counting: {scenario_1: true}}
    - {claim: "LSVM: INF is at least equal to both", published: 1, where: {classifier: lsvm, ranking: native}, counting: {scenario_1: true}}
    - {claim: "LSVM KBest: INF is at least equal to both", published: 2, where: {classifier: lsvm, ranking: kbest}, counting: {scenario_1: true}}

- paper: P1
  place: Results, where INF does better
  data_sets: [p1_145]
  table: integration
  layers: [AG1-G, CNV-G]
  endpoint: ALL-OS
  where: {method: inf, classifier: lsvm, ranking: kbest}
  tainted: tainted_test
  claims:
    - claim: "INF with LSVM KBest, AG1-G/CNV-G, ALL-OS: test MCC"
      kind: mcc
      published: 0.67
      column: mcc_test
      headline: true
      note: The 0.67 is the best of many runs on 74 test patients, and the 0.61 that it is set against is from 249.
    - {claim: "INF with LSVM KBest, AG1-G/CNV-G, ALL-OS: features", kind: size, published: 20, column: n_features, tainted: tainted_cv}

- paper: P1
  place: Results, where INF does better
  data_sets: [p1_498]
  claims:
    - claim: "SEQC's best ALL-OS model, LSVM on MAV-G: test MCC"
      kind: mcc
      published: 0.61
      table: single_dataset
      layers: [MAV-G]
      endpoint: ALL-OS
      where: {classifier: lsvm, ranking: native}
      column: mcc_test
      tainted: tainted_test
      note: The 0.61 is quoted from the SEQC consortium. Ours is the same kind of classifier on the same layer and patients.
    - {claim: "SEQC's best ALL-OS model: features", kind: size, published: 200, untestable: quoted from another study}

- &table_2
  paper: P1
  place: Table 2
  kind: share
  table: consistent_patients
  where: {part: test}
  over: patients
  note: >-
    We count test patients who are right, or wrong, in every run of a classifier. The paper's definition is
    uncertain: five of its pairs add up to the whole test set (144 + 105, 173 + 76, 27 + 63, 41 + 49, 38 + 52),
    which would mean that all runs agreed on every patient.
  data_sets: [p1_145]
  endpoint: ALL-EFS
  out_of: 74
  claims:
    - {claim: "145, ALL-EFS, RF: always right", published: 26, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "145, ALL-EFS, RF: always wrong", published: 12, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "145, ALL-EFS, RF KBest: always right", published: 27, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "145, ALL-EFS, RF KBest: always wrong", published: 14, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "145, ALL-EFS, LSVM: always right", published: 20, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "145, ALL-EFS, LSVM: always wrong", published: 16, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "145, ALL-EFS, LSVM KBest: always right", published: 14, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "145, ALL-EFS, LSVM KBest: always wrong", published: 14, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_145]
  endpoint: ALL-OS
  out_of: 74
  claims:
    - {claim: "145, ALL-OS, RF: always right", published: 41, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "145, ALL-OS, RF: always wrong", published: 12, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "145, ALL-OS, RF KBest: always right", published: 46, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "145, ALL-OS, RF KBest: always wrong", published: 12, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "145, ALL-OS, LSVM: always right", published: 33, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "145, ALL-OS, LSVM: always wrong", published: 8, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "145, ALL-OS, LSVM KBest: always right", published: 37, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "145, ALL-OS, LSVM KBest: always wrong", published: 8, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_145]
  endpoint: CLASS
  out_of: 45
  claims:
    - {claim: "145, CLASS, RF: always right", published: 30, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "145, CLASS, RF: always wrong", published: 0, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "145, CLASS, RF KBest: always right", published: 30, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "145, CLASS, RF KBest: always wrong", published: 0, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "145, CLASS, LSVM: always right", published: 26, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "145, CLASS, LSVM: always wrong", published: 2, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "145, CLASS, LSVM KBest: always right", published: 26, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "145, CLASS, LSVM KBest: always wrong", published: 1, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_498]
  endpoint: ALL-EFS
  out_of: 249
  claims:
    - {claim: "498, ALL-EFS, RF: always right", published: 175, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "498, ALL-EFS, RF: always wrong", published: 67, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "498, ALL-EFS, RF KBest: always right", published: 178, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, ALL-EFS, RF KBest: always wrong", published: 61, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, ALL-EFS, LSVM: always right", published: 144, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, ALL-EFS, LSVM: always wrong", published: 105, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, ALL-EFS, LSVM KBest: always right", published: 136, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "498, ALL-EFS, LSVM KBest: always wrong", published: 79, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_498]
  endpoint: ALL-OS
  out_of: 249
  claims:
    - {claim: "498, ALL-OS, RF: always right", published: 196, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "498, ALL-OS, RF: always wrong", published: 47, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "498, ALL-OS, RF KBest: always right", published: 191, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, ALL-OS, RF KBest: always wrong", published: 47, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, ALL-OS, LSVM: always right", published: 173, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, ALL-OS, LSVM: always wrong", published: 76, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, ALL-OS, LSVM KBest: always right", published: 178, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "498, ALL-OS, LSVM KBest: always wrong", published: 61, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_498]
  endpoint: CLASS
  out_of: 136
  claims:
    - {claim: "498, CLASS, RF: always right", published: 119, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "498, CLASS, RF: always wrong", published: 12, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "498, CLASS, RF KBest: always right", published: 121, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, CLASS, RF KBest: always wrong", published: 13, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, CLASS, LSVM: always right", published: 123, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, CLASS, LSVM: always wrong", published: 12, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, CLASS, LSVM KBest: always right", published: 122, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "498, CLASS, LSVM KBest: always wrong", published: 12, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_498]
  endpoint: HR-EFS
  out_of: 90
  claims:
    - {claim: "498, HR-EFS, RF: always right", published: 27, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "498, HR-EFS, RF: always wrong", published: 63, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "498, HR-EFS, RF KBest: always right", published: 41, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, HR-EFS, RF KBest: always wrong", published: 49, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, HR-EFS, LSVM: always right", published: 33, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, HR-EFS, LSVM: always wrong", published: 37, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, HR-EFS, LSVM KBest: always right", published: 28, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "498, HR-EFS, LSVM KBest: always wrong", published: 38, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- <<: *table_2
  data_sets: [p1_498]
  endpoint: HR-OS
  out_of: 90
  claims:
    - {claim: "498, HR-OS, RF: always right", published: 34, column: always_right, where: {classifier: rf, ranking: native}}
    - {claim: "498, HR-OS, RF: always wrong", published: 48, column: always_wrong, where: {classifier: rf, ranking: native}}
    - {claim: "498, HR-OS, RF KBest: always right", published: 37, column: always_right, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, HR-OS, RF KBest: always wrong", published: 46, column: always_wrong, where: {classifier: rf, ranking: kbest}}
    - {claim: "498, HR-OS, LSVM: always right", published: 38, column: always_right, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, HR-OS, LSVM: always wrong", published: 52, column: always_wrong, where: {classifier: lsvm, ranking: native}}
    - {claim: "498, HR-OS, LSVM KBest: always right", published: 31, column: always_right, where: {classifier: lsvm, ranking: kbest}}
    - {claim: "498, HR-OS, LSVM KBest: always wrong", published: 48, column: always_wrong, where: {classifier: lsvm, ranking: kbest}}

- &autoencoder
  paper: P1
  place: Results, autoencoder (Fig. 5)
  data_sets: [p1_145]
  layers: [AG1-G, CNV-G]
  kind: fact
  table: autoencoder_search
  where: {winner: true}
  claims:
    - {claim: "Best architecture: encoder layers", published: 2, column: depth}
    - {claim: "Best architecture: scaling", published: "0..1", column: scaling}
    - {claim: "Best architecture: hidden activation", published: softsign, column: hidden_activation}
    - {claim: "Best architecture: output activation", published: relu, column: output_activation}
    - claim: "Best architecture: L1 penalty"
      published: 0
      column: penalty
      note: The paper writes its penalties as 10e-6 to 10e-1, which literally means 0.00001 to 1.

- <<: *autoencoder
  table: autoencoder_summary
  where: {}
  claims:
    - {claim: "Bottleneck units, 1% of the inputs", kind: size, published: 391, column: bottleneck}
    - {claim: Cosine distance between test patients and their reconstruction, kind: mcc, published: 0.13, column: cosine_test}

- <<: *autoencoder
  table: bottleneck_holding
  where: {}
  kind: share
  claims:
    - {claim: Units associated with OS at an FDR of 0.05, published: 87, out_of: 391, column: units_significant, over: units, tainted: tainted_train}
    - claim: Share of those also associated with OS in test patients
      published: 0.838
      column: share_holding
      tainted: tainted_test
      note: No whole number of 87 units makes 83.8%; 73 make 83.9%.

- <<: *autoencoder
  table: bottleneck_groups
  endpoint: os
  where: {labeling: train}
  kind: share
  claims:
    - {claim: Clusters among training patients, kind: fact, published: 2, column: k}
    - {claim: Clusters among test patients, kind: fact, published: 2, column: k, where: {labeling: test_separate}}
    - claim: Training patients in G1
      published: 39
      out_of: 71
      column: n_g1
      over: patients
      note: Our G1 is the group with the worse survival. The paper's text does not say which of its groups that is.
    - {claim: Training patients in G2, published: 32, out_of: 71, column: n_other, over: patients}
    - {claim: Test patients in G1, published: 37, out_of: 74, column: n_g1, over: patients, where: {labeling: test_separate}}
    - {claim: Test patients in G2, published: 37, out_of: 74, column: n_other, over: patients, where: {labeling: test_separate}}
    - {claim: All patients in G1, published: 76, out_of: 145, column: n_g1, over: patients, where: {labeling: [train, test_separate]}}
    - {claim: All patients in G2, published: 69, out_of: 145, column: n_other, over: patients, where: {labeling: [train, test_separate]}}
    - claim: "The groups differ in OS among training patients: log-rank p"
      kind: p
      relation: "<"
      published: 0.05
      column: p_logrank
      honest: {column: p_permutation}
    - claim: "The groups differ in OS among test patients: log-rank p"
      kind: p
      relation: "<"
      published: 0.05
      column: p_logrank
      direction: [c_index, 0.5]
      where: {labeling: test_separate}
      honest: {where: {labeling: test_frozen}}
      headline: true

- <<: *autoencoder
  table: bottleneck_classifier
  where: {labeling: test_separate}
  kind: mcc
  tainted: tainted_cv
  note: The classifier's MCCs measure agreement with the clusters, and not the prediction of an outcome.
  claims:
    - {claim: "LSVM for G1 against G2: test MCC", published: 0.716, column: mcc_test, tainted: tainted_test}
    - {claim: "LSVM for G1 against G2: CV MCC", published: 0.817, interval: (0.781 to 0.856), column: mcc_cv, honest: {column: mcc_nested}}
    - {claim: "LSVM for G1 against G2: features", kind: size, published: 1000, column: n_features}

- paper: P1
  place: Table 3
  data_sets: [p1_145]
  layers: [AG1-G, CNV-G]
  kind: mcc
  table: autoencoder_classification
  tainted: tainted_cv
  claims:
    - {claim: "ALL-EFS from the features: CV MCC", published: 0.207, interval: (0.141 to 0.278), endpoint: ALL-EFS, where: {method: features}, column: mcc_cv, honest: {column: mcc_nested}}
    - {claim: "ALL-EFS from the features: test MCC", published: 0.197, endpoint: ALL-EFS, where: {method: features}, column: mcc_test, tainted: tainted_test}
    - {claim: "ALL-EFS from the features: list length", kind: size, published: 1000, endpoint: ALL-EFS, where: {method: features}, column: n_features}
    - {claim: "ALL-EFS from the encoding: CV MCC", published: 0.438, interval: (0.374 to 0.503), endpoint: ALL-EFS, where: {method: bottleneck}, column: mcc_cv, honest: {column: mcc_nested}}
    - {claim: "ALL-EFS from the encoding: test MCC", published: 0.36, endpoint: ALL-EFS, where: {method: bottleneck}, column: mcc_test, tainted: tainted_test}
    - {claim: "ALL-EFS from the encoding: list length", kind: size, published: 100, endpoint: ALL-EFS, where: {method: bottleneck}, column: n_features}
    - {claim: "ALL-OS from the features: CV MCC", published: 0.523, interval: (0.443 to 0.591), endpoint: ALL-OS, where: {method: features}, column: mcc_cv, honest: {column: mcc_nested}}
    - {claim: "ALL-OS from the features: test MCC", published: 0.359, endpoint: ALL-OS, where: {method: features}, column: mcc_test, tainted: tainted_test}
    - {claim: "ALL-OS from the features: list length", kind: size, published: 500, endpoint: ALL-OS, where: {method: features}, column: n_features}
    - {claim: "ALL-OS from the encoding: CV MCC", published: 0.545, interval: (0.466 to 0.618), endpoint: ALL-OS, where: {method: bottleneck}, column: mcc_cv, honest: {column: mcc_nested}}
    - {claim: "ALL-OS from the encoding: test MCC", published: 0.538, endpoint: ALL-OS, where: {method: bottleneck}, column: mcc_test, tainted: tainted_test}
    - {claim: "ALL-OS from the encoding: list length", kind: size, published: 100, endpoint: ALL-OS, where: {method: bottleneck}, column: n_features}
    - {claim: "ALL-EFS: test MCC gained by the encoding", relation: ">", published: 0, endpoint: ALL-EFS, where: {method: bottleneck}, column: change_test, tainted: tainted_test}
    - {claim: "ALL-OS: test MCC gained by the encoding", relation: ">", published: 0, endpoint: ALL-OS, where: {method: bottleneck}, column: change_test, tainted: tainted_test, headline: true}

- paper: P1
  place: Conclusions
  data_sets: [p1_498, p1_145]
  claims:
    - claim: Mean reduction in features by INF, against juxt
      kind: share
      published: 0.75
      table: inf_compactness
      who: null
      where: {cohort: (pooled), against: juxt}
      column: reduction

# ---------------------------------------------------------------- P2

- paper: P2
  place: Introduction
  data_sets: [p2_training]
  kind: share
  untestable: quoted from other studies
  claims:
    - {claim: Share of childhood cancer deaths due to neuroblastoma, published: 0.15}
    - {claim: Share of tumours that arise in the abdomen, published: 0.60}
    - {claim: Share of high-risk tumours with a known genetic event, published: 0.92}

- paper: P2
  place: Methods, data sets
  data_sets: [p2_training]
  kind: count
  table: patient_flow
  column: patients
  absent: the cohort declares no such group of patients
  claims:
    - {claim: TARGET high-risk patients with expression, published: 217, where: {kind: group, name: high_risk_expression}}
    - {claim: TARGET high-risk patients with both layers, published: 190, where: {kind: group, name: discovery}}
    - {claim: TARGET high-risk patients with copy number only, published: 190, data_sets: [p2_internal], layer: copy_number, where: {kind: layer}}
    - claim: TARGET high-risk patients with copy number
      published: 380
      data_sets: [p2_training, p2_internal]
      where: {kind: group, name: [discovery, copy_number_only]}
      summary: sum
    - claim: TARGET high-risk patients with either layer
      published: 407
      data_sets: [p2_training, p2_internal]
      where: {kind: group, name: [high_risk_expression, copy_number_only]}
      summary: sum
    - {claim: SEQC patients, published: 498, data_sets: [p1_498], where: {kind: all_layers}}
    - {claim: SEQC high-risk patients, published: 176, data_sets: [p1_498], where: {kind: group, name: high_risk}}
    - claim: SEQC low- and intermediate-risk patients
      published: 322
      data_sets: [p1_498]
      where: {kind: clinical}
      minus: {where: {kind: group, name: high_risk}}

- paper: P2
  place: Methods, normalisation
  data_sets: [p2_external]
  kind: fact
  untestable: needs the authors' own FPKM values, made from the raw reads
  claims:
    - {claim: Largest of the samples' smallest non-zero FPKM, published: 3.7e-5}
    - {claim: Smallest of the samples' smallest non-zero FPKM, published: 1.6e-7}

- &discovery
  paper: P2
  place: Results, subtypes (Figs. 1 and 2)
  data_sets: [p2_training]
  kind: size
  table: discovery_filters
  column: kept
  claims:
    - {claim: Expression genes that pass the Cox filter, published: 2218, layer: expression}
    - {claim: Copy-number genes that pass the Cox filter, published: 497, layer: copy_number}

- <<: *discovery
  kind: fact
  table: discovery_k
  column: k
  published: 2
  claims:
    - {claim: Clusters by the silhouette, where: {method: autoencoder, best_silhouette: true}}
    - {claim: Clusters by Calinski-Harabasz, where: {method: autoencoder, best_calinski_harabasz: true}}
    - {claim: Clusters by the C-index, where: {method: autoencoder, best_c_index: true}}

- <<: *discovery
  table: discovery_evidence
  where: {method: autoencoder}
  claims:
    - {claim: "Bottleneck units, of 100, that pass the Cox filter", published: 35, column: units_kept}
    - claim: "G1 against G2, EFS: log-rank p"
      kind: p
      published: 5.66e-6
      endpoint: efs
      column: p_apparent
      honest: &permuted {column: p_permutation}
      headline: true
      note: >-
        Both p-values are also given as below 0.0001. Two Cox filters saw these patients' survival before the
        test, so only the permutation p is calibrated.
    - {claim: "G1 against G2, OS: log-rank p", kind: p, published: 1.28e-5, endpoint: os, column: p_apparent, honest: *permuted, headline: true}
    - claim: "G1 against G2, EFS: C-index"
      kind: auc
      published: 0.74
      interval: ± 0.08
      endpoint: efs
      column: c_untied_apparent
      honest: &held_out {column: c_untied_held_out}
      note: &untied >-
        The paper does not define its C-index. Values this high for two groups suggest that tied predictions were
        dropped, so ours drops them too; Harrell's C, which is lower, is in the run's tables.
    - {claim: "G1 against G2, OS: C-index", kind: auc, published: 0.71, interval: ± 0.08, endpoint: os, column: c_untied_apparent, honest: *held_out}

- paper: P2
  place: Results, other methods (Fig. 2)
  data_sets: [p2_training]
  kind: p
  table: discovery_evidence
  column: p_apparent
  honest: *permuted
  claims:
    - {claim: "Principal components, of 100, that pass the Cox filter", kind: size, published: 14, where: {method: pca}, column: units_kept, honest: null}
    - {claim: "PCA, EFS: log-rank p", published: 0.068, endpoint: efs, where: {method: pca}}
    - {claim: "iCluster, EFS: log-rank p", relation: "<", published: 0.05, endpoint: efs, where: {method: icluster}}
    - {claim: "iCluster, OS: log-rank p", relation: "<", published: 0.05, endpoint: os, where: {method: icluster}}
    - claim: "DGscore: log-rank p"
      published: 0.006
      endpoint: efs
      where: {method: dgscore}
      note: >-
        The DGscore p-value names no outcome and equals the figure that Suo et al. give for another cohort, so it
        appears to be quoted. Ours is for EFS, by an approximation of that method.

- paper: P2
  place: Results, other methods (Fig. 2)
  data_sets: [p2_training]
  kind: auc
  relation: ">"
  published: 0
  table: discovery_evidence
  where: {method: autoencoder}
  column: c_untied_apparent
  summary: mean
  honest: *held_out
  note: The text says that the autoencoder outperforms the others. We read that as a higher C-index, averaged over OS and EFS.
  claims:
    - {claim: C-index of the autoencoder minus that of PCA, minus: {where: {method: pca}}, headline: true}
    - {claim: C-index of the autoencoder minus that of iCluster, minus: {where: {method: icluster}}}
    - {claim: C-index of the autoencoder minus that of DGscore, minus: {where: {method: dgscore}}}

- &classifiers
  paper: P2
  place: Table 1 and Fig. 3
  data_sets: [p2_training]
  layers: [expression, copy_number]
  kind: auc
  table: transfer_classifiers
  who: genes_of
  note: >-
    These measure agreement with the clusters. The paper's "AUC" lies far above its cross-validated "Average AUC",
    so we read it as measured on the patients who trained the classifier. The caption of Fig. 3 places the curves
    in the validation cohorts, which have no known subtypes.
  layer: expression
  claims:
    - {claim: "SVM, expression: features", kind: size, published: 56, where: {classifier: svm}, column: n_features}
    - {claim: "SVM, expression: AUC", published: 0.9962, where: {classifier: svm}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "SVM, expression: average accuracy", kind: share, published: 0.7553, where: {classifier: svm}, column: accuracy_cv}
    - {claim: "SVM, expression: average AUC", published: 0.8446, where: {classifier: svm}, column: auc_cv}
    - {claim: "Naive Bayes, expression: features", kind: size, published: 46, where: {classifier: naive_bayes}, column: n_features}
    - {claim: "Naive Bayes, expression: AUC", published: 0.9299, where: {classifier: naive_bayes}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "Naive Bayes, expression: average accuracy", kind: share, published: 0.6755, where: {classifier: naive_bayes}, column: accuracy_cv}
    - {claim: "Naive Bayes, expression: average AUC", published: 0.8291, where: {classifier: naive_bayes}, column: auc_cv}
    - {claim: "Logistic regression, expression: features", kind: size, published: 44, where: {classifier: logistic}, column: n_features}
    - {claim: "Logistic regression, expression: AUC", published: 0.9703, where: {classifier: logistic}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "Logistic regression, expression: average accuracy", kind: share, published: 0.7059, where: {classifier: logistic}, column: accuracy_cv}
    - {claim: "Logistic regression, expression: average AUC", published: 0.6053, where: {classifier: logistic}, column: auc_cv}
    - {claim: "XGBoost, expression: features", kind: size, published: 64, where: {classifier: xgboost}, column: n_features}
    - {claim: "XGBoost, expression: AUC", published: 0.9602, where: {classifier: xgboost}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "XGBoost, expression: average accuracy", kind: share, published: 0.7338, where: {classifier: xgboost}, column: accuracy_cv}
    - {claim: "XGBoost, expression: average AUC", published: 0.8025, where: {classifier: xgboost}, column: auc_cv}
    - {claim: Best classifier for expression, kind: fact, published: svm, where: {chosen: true}, column: classifier}

- <<: *classifiers
  layer: copy_number
  claims:
    - {claim: "SVM, copy number: features", kind: size, published: 30, where: {classifier: svm}, column: n_features}
    - {claim: "SVM, copy number: AUC", published: 0.6586, where: {classifier: svm}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "SVM, copy number: average accuracy", kind: share, published: 0.5937, where: {classifier: svm}, column: accuracy_cv}
    - {claim: "SVM, copy number: average AUC", published: 0.5159, where: {classifier: svm}, column: auc_cv}
    - {claim: "Naive Bayes, copy number: features", kind: size, published: 24, where: {classifier: naive_bayes}, column: n_features}
    - {claim: "Naive Bayes, copy number: AUC", published: 0.6019, where: {classifier: naive_bayes}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "Naive Bayes, copy number: average accuracy", kind: share, published: 0.5234, where: {classifier: naive_bayes}, column: accuracy_cv}
    - {claim: "Naive Bayes, copy number: average AUC", published: 0.5506, where: {classifier: naive_bayes}, column: auc_cv}
    - {claim: "Logistic regression, copy number: features", kind: size, published: 15, where: {classifier: logistic}, column: n_features}
    - {claim: "Logistic regression, copy number: AUC", published: 0.6782, where: {classifier: logistic}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "Logistic regression, copy number: average accuracy", kind: share, published: 0.6135, where: {classifier: logistic}, column: accuracy_cv}
    - {claim: "Logistic regression, copy number: average AUC", published: 0.5699, where: {classifier: logistic}, column: auc_cv}
    - {claim: "XGBoost, copy number: features", kind: size, published: 30, where: {classifier: xgboost}, column: n_features}
    - {claim: "XGBoost, copy number: AUC", published: 0.954, where: {classifier: xgboost}, column: auc_apparent, honest: {column: auc_cv}}
    - {claim: "XGBoost, copy number: average accuracy", kind: share, published: 0.6559, where: {classifier: xgboost}, column: accuracy_cv}
    - {claim: "XGBoost, copy number: average AUC", published: 0.6317, where: {classifier: xgboost}, column: auc_cv}
    - {claim: Best classifier for copy number, kind: fact, published: xgboost, where: {chosen: true}, column: classifier}

- &validation
  paper: P2
  place: Results, validation (Fig. 4)
  table: transfer_validation
  who: validation
  where: {papers_pick: true, leads: true}
  data_sets: [p2_external]
  layer: expression
  note: *untied
  claims:
    - claim: "SEQC, EFS: log-rank p"
      kind: p
      relation: "<"
      published: 0.0001
      endpoint: efs
      column: p_logrank
      direction: [c_harrell, 0.5]
      headline: true
      note: >-
        Where SEQC's genes were preselected on its training patients, ours uses its test patients alone, about half
        of the paper's 176, which lowers the power of the test.
    - {claim: "SEQC, OS: log-rank p", kind: p, relation: "<", published: 0.0001, endpoint: os, column: p_logrank, direction: [c_harrell, 0.5], headline: true}
    - {claim: "SEQC, EFS: C-index", kind: auc, published: 0.69, interval: ± 0.08, endpoint: efs, column: c_untied}
    - {claim: "SEQC, OS: C-index", kind: auc, published: 0.74, interval: ± 0.08, endpoint: os, column: c_untied}

- <<: *validation
  data_sets: [p2_internal]
  layer: copy_number
  claims:
    - {claim: "TARGET copy number only, EFS: log-rank p", kind: p, relation: "<", published: 0.05, endpoint: efs, column: p_logrank, direction: [c_harrell, 0.5], headline: true}
    - {claim: "TARGET copy number only, OS: log-rank p", kind: p, relation: "<", published: 0.05, endpoint: os, column: p_logrank, direction: [c_harrell, 0.5], headline: true}
    - {claim: "TARGET copy number only, EFS: C-index", kind: auc, relation: ">", published: 0.64, endpoint: efs, column: c_untied}
    - {claim: "TARGET copy number only, OS: C-index", kind: auc, relation: ">", published: 0.64, endpoint: os, column: c_untied}

- &functional
  paper: P2
  place: Results, functional analysis (Table 2)
  data_sets: [p2_training, p2_external]
  layer: expression
  table: functional_summary
  kind: size
  claims:
    - {claim: Genes up in G1 in both cohorts, published: 302, column: genes_up}
    - {claim: Genes down in G1 in both cohorts, published: 851, column: genes_down}
    - {claim: Gene sets enriched among the down genes, kind: fact, published: 0, column: sets_down, where: {sets_tested: {at_least: 1}}, absent: no gene set could be tested}

- <<: *functional
  table: enrichment
  absent: too few genes of that set were measured
  kind: p
  claims:
    - {claim: "MYC targets V2 among the up genes: p", published: 9.81e-7, column: p, where: &myc {direction: up, gene_set: HALLMARK_MYC_TARGETS_V2}}
    - {claim: "MYC targets V2 among the up genes: FDR", published: 4.9e-5, column: fdr, where: *myc, headline: true}
    - {claim: "Interferon-alpha response among the down genes: p", published: 5.14e-3, column: p, where: &interferon {direction: down, gene_set: HALLMARK_INTERFERON_ALPHA_RESPONSE}}
    - claim: "Interferon-alpha response among the down genes: FDR"
      published: 0.576
      column: fdr
      where: *interferon
      note: >-
        Table 2's title says FDR < 0.05, which the interferon row does not meet. With 50 gene sets, a p of 0.00514
        can give a Benjamini-Hochberg FDR of at most 0.257.

- <<: *functional
  table: differential_expression
  absent: the gene is not among those measured in both cohorts
  kind: fact
  column: direction
  claims:
    - {claim: FARSA in G1, published: up, where: {gene: FARSA}}
    - {claim: SLC29A2 in G1, published: up, where: {gene: SLC29A2}}
    - {claim: PLK1 in G1, published: up, where: {gene: PLK1}}
    - {claim: WDR74 in G1, published: up, where: {gene: WDR74}}
    - {claim: RRP9 in G1, published: up, where: {gene: RRP9}}
    - {claim: IMP4 in G1, published: up, where: {gene: IMP4}}
    - {claim: CMTR1 in G1, published: down, where: {gene: CMTR1}}
    - {claim: NUB1 in G1, published: down, where: {gene: NUB1}}
    - {claim: STAT2 in G1, published: down, where: {gene: STAT2}}

- &mycn
  paper: P2
  place: Results, MYCN amplification
  kind: share
  table: marker_frequency
  who: patients_of
  data_sets: [p2_training]
  claims:
    - {claim: "Training cohort: amplified in G1", published: 0.35, column: g1_positive, over: g1_patients}
    - {claim: "Training cohort: amplified in G2", published: 0.26, column: other_positive, over: other_patients}
    - claim: "Training cohort: p"
      kind: p
      published: 0.054
      column: p
      note: >-
        The paper names no test. However 190 patients are split, 35% against 26% gives a two-sided Fisher p above 0.15.

- <<: *mycn
  data_sets: [p2_external]
  note: The paper does not say which validation cohort this is. We take SEQC, the one used for differential expression.
  claims:
    - {claim: "Validation cohort: amplified in G1", published: 0.77, column: g1_positive, over: g1_patients}
    - {claim: "Validation cohort: amplified in G2", published: 0.44, column: other_positive, over: other_patients}
    - {claim: "Validation cohort: p", kind: p, relation: "<", published: 0.005, column: p, direction: [g1_share, other_share]}
