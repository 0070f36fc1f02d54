import csv

import numpy as np
import pandas as pd

from nbomics.core.folds import stratified_folds
from nbomics.core.tables import read_table, text_columns, write_table

NAMES = ["001", "1E5", "NA", "=1+1", "@SUM(A1)", "-3", "'quoted", "a,b", "True"]


def test_text_stays_text_and_numbers_stay_exact(tmp_path):
    table = pd.DataFrame({"=gene": NAMES, "p": np.geomspace(1e-300, 1 / 3, 9), "n": range(9), "kept": True})
    table.loc[0, "p"] = np.nan
    write_table(table, tmp_path / "t.csv")
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "t.csv", text_columns(table)), table, check_exact=True
    )


def test_no_text_cell_opens_as_a_formula(tmp_path):
    write_table(pd.DataFrame({"=gene": NAMES}), tmp_path / "t.csv")
    cells = [row[0] for row in csv.reader((tmp_path / "t.csv").read_text().splitlines())]
    assert len(cells) == 10
    assert not [cell for cell in cells if cell[0] in "=+-@"]


def test_folds_partition_the_patients_and_balance_the_classes():
    labels = np.repeat([0, 1], [37, 11])
    folds = stratified_folds(labels, 5, 2, seed=1)
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([fold.test for fold in repeat])) == list(range(48))
        assert {labels[fold.test].sum() for fold in repeat} == {2, 3}
        assert all(sorted([*fold.train, *fold.test]) == list(range(48)) for fold in repeat)
    assert not np.array_equal(folds[0].test, folds[5].test)
