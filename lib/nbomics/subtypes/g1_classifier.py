"""The classifier that recognises P1's worst subtype from the omics features, without the network."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nbomics.classification.signatures import Signature


@dataclass(frozen=True)
class G1Classifier:
    signature: Signature
    subtypes: int

    @property
    def features(self) -> tuple[str, ...]:
        return self.signature.features

    def score(self, X: pd.DataFrame) -> pd.DataFrame:
        """`subtype_margin` is the SVM's decision value, positive for G1."""
        scores = self.signature.score(X)
        subtype = np.where(scores["predicted"] == 1, "G1", "G2" if self.subtypes == 2 else "not G1")
        return pd.DataFrame({"subtype": subtype, "subtype_margin": scores["score"]}, index=X.index)
