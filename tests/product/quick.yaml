# The least work that still takes every path.
extends: demo
n_jobs: 1
dap: {repeats: 1, folds: 3, trees: 20, c_splits: 2, steps: [10, 50], bootstraps: 50}
nested: {folds: 2, controls: 1}
fusion: {k: [10, 20], alpha: [0.5], nested_k: [10], tuning_repeats: 1}
autoencoder: {epochs: 300}
search: {depths: [1, 2], activations: [softsign, relu], scalings: [0..1], penalties: [0], epochs: 10, rounds: 2}
risk_network: {hidden: 20, bottleneck: 10, epochs: 2, converged_epochs: 3}
subtypes: {starts: 5, max_k: 3, components: 10}
evidence: {permutations: 20, converged_permutations: 20, folds: 2, seeds: 2}
transfer: {folds: 2, repeats: 1, drop: 0.5, boosting_rounds: 5}
prognosis: {folds: 2, rescale: [example-external], fit: {penalties: [3, 0.3]}}
figures: {formats: [svg]}
