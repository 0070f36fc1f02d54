"""What the single-layer table supports, in words. No setting is picked by its score."""

import pandas as pd

ESTIMATES = {"test": "on the test set", "nested": "in nested cross-validation"}


def leading_estimates(table: pd.DataFrame) -> pd.DataFrame:
    """Each row that ran, with its soundest estimate: the test set's if it has one, else the nested."""
    rows = table[table["mcc_nested"].notna() | table["mcc_test"].notna()]
    has_test = rows["mcc_test"].notna()
    names = ["mcc_{}", "mcc_{}_low", "mcc_{}_high", "clinical_{}", "gain_{}_low", "gain_{}_high"]
    return rows[["cohort", "endpoint", "layers", "classifier", "ranking", "n_features"]].assign(
        estimate=has_test.map({True: "test", False: "nested"}),
        **{
            name.replace("_{}", ""): rows[name.format("test")].where(has_test, rows[name.format("nested")])
            for name in names
        },
        tainted=rows["tainted_test"].where(has_test, rows["tainted_cv"]).astype(bool),
    )


def findings(table: pd.DataFrame) -> list[tuple[str, bool]]:
    """For each cohort, a sentence on its clean rows and one on its tainted rows; and whether it is honest."""
    leading = leading_estimates(table)
    sentences = []
    for cohort, rows in table.groupby("cohort", sort=False):
        ran = leading[leading["cohort"] == cohort]
        if ran.empty:
            sentences.append((f"{cohort}: no classifier could be trained: {rows['status'].iloc[0]}.", True))
        for (tainted, estimate), group in ran.groupby(["tainted", "estimate"]):
            sentences.append((_sentence(cohort, group, estimate, tainted), not tainted))
    return sentences


def _sentence(cohort: str, rows: pd.DataFrame, estimate: str, tainted: bool) -> str:
    medians = rows.groupby("endpoint", sort=False)[["mcc", "clinical"]].median()
    scores = [
        f"{endpoint} {omics:z.2f}"
        + ("" if pd.isna(clinical) else f" (clinical covariates alone {clinical:z.2f})")
        for endpoint, omics, clinical in medians.itertuples()
    ]
    layers = " or ".join(rows["layers"].unique())
    text = (
        f"{cohort}: classifiers on {layers} reach a median MCC {ESTIMATES[estimate]} of: {', '.join(scores)}."
    )
    if tainted:
        return f"{text} This is optimistic: the features were preselected on these patients' outcomes."
    text += f" Of {len(rows)} runs, {(rows['mcc_low'] > 0).sum()} beat chance"
    if rows["clinical"].notna().any():
        better, worse = (rows["gain_low"] > 0).sum(), (rows["gain_high"] < 0).sum()
        text += f", {better} beat the covariates and {worse} did worse than them"
    return f"{text} (95% intervals, not corrected for the number of runs)."
