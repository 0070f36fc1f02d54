from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from nbomics import CohortError, load_cohort

DESCRIPTION = {
    "name": "study",
    "clinical": {"file": "clinical.csv", "id": "patient"},
    "layers": {"expression": {"file": "expression.csv"}},
    "endpoints": {"relapse": {"column": "relapse", "positive": [1], "negative": [0]}},
    "survival": {
        "os": {
            "time": "os_days",
            "unit": "days",
            "event": "status",
            "event_values": ["Dead"],
            "censored_values": ["Alive"],
        }
    },
    "covariates": ["age"],
    "split": {"column": "set", "train": ["train"], "test": ["test"]},
}


@dataclass
class Study:
    """A clean cohort of 40 patients. A test spoils its tables or its description, and then loads it."""

    folder: Path
    clinical: pd.DataFrame
    expression: pd.DataFrame
    description: dict

    @property
    def layer(self):
        return self.description["layers"]["expression"]

    def rename(self, clinical, layer):
        self.clinical.index = pd.Index(clinical, name="patient")
        self.expression.index = pd.Index(layer, name="patient")

    def load(self):
        self.clinical.to_csv(self.folder / "clinical.csv")
        self.expression.to_csv(self.folder / "expression.csv")
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.description, sort_keys=False))
        return load_cohort(self.folder / "study.yaml")

    def error(self):
        with pytest.raises(CohortError) as raised:
            self.load()
        return str(raised.value)

    @staticmethod
    def reason(cohort, name):
        return " ".join(cohort.dropped.loc[cohort.dropped["name"] == name, "reason"])


@pytest.fixture
def study(tmp_path):
    rng = np.random.default_rng(0)
    patients = pd.Index([f"NB-{number:02}" for number in range(1, 41)], name="patient")
    columns = {
        "relapse": [0, 1, 1, 0] * 10,
        "os_days": rng.integers(30, 4000, 40),
        "status": rng.choice(["Dead", "Alive"], 40),
        "age": rng.uniform(1, 80, 40).round(1),
        "set": ["train"] * 30 + ["test"] * 10,
    }
    expression = pd.DataFrame(rng.normal(8, 2, (40, 6)).round(4), patients, [f"G{n}" for n in range(1, 7)])
    return Study(tmp_path, pd.DataFrame(columns, patients), expression, deepcopy(DESCRIPTION))
