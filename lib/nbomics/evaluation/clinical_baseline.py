"""What the known risk factors predict without any omics."""

import numpy as np
import pandas as pd

from nbomics.classification.svm import LinearSvm
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.nesting import Part


def clinical_predictions(part: Part, covariates: pd.DataFrame) -> pd.Series | None:
    """The held-out patients' classes by the DAP's linear SVM on all covariates; None if there are none.

    A missing value takes the training patients' median.
    """
    known = covariates.reindex(part.labels.index).dropna(axis=1, how="all")
    if known.empty:
        return None
    everyone = pd.concat([known, covariates.reindex(part.held_out)[known.columns]]).fillna(known.median())
    values = np.ascontiguousarray(everyone.to_numpy(dtype=float).T)
    svm = LinearSvm(values, np.arange(len(known)), part.labels.to_numpy()).add(np.arange(len(values)))
    decisions = svm.decisions(svm.tune_cost(part.settings, derive_seed(part.seed, "clinical")))
    return pd.Series(decisions[len(known) :] > 0, part.held_out, dtype=int)
