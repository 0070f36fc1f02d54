"""What P2's figures and the notebook's conclusions are drawn from."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from nbomics.evaluation.discovery import DiscoverySet
from nbomics.evaluation.performance import stack
from nbomics.evaluation.subtype_evidence import ALPHA
from nbomics.subtypes.chain import Subtypes, subtype_names
from nbomics.subtypes.discovery import FeatureEncoder
from nbomics.subtypes.network_settings import RiskNetworkSettings
from nbomics.subtypes.risk_network import RiskNetwork
from nbomics.subtypes.settings import SubtypeSettings
from nbomics.survival.curves import KM_COLUMNS, km_table


def by_cohort(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table from each cohort's, with a first column `cohort`."""
    columns = ["cohort", *next(iter(tables.values()))]
    return stack([table.assign(cohort=name) for name, table in tables.items()], columns)


def filter_counts(data: DiscoverySet, kept: np.ndarray) -> pd.DataFrame:
    """How many of each layer's features are among the column positions `kept`."""
    widths = [layer.shape[1] for layer in data.cohort.layers.values()]
    layer_of = np.repeat(np.arange(len(widths)), widths)
    return pd.DataFrame(
        {
            "layer": list(data.cohort.layers),
            "patients": len(data.X),
            "features": widths,
            "kept": np.bincount(layer_of[kept], minlength=len(widths)),
            "tainted": [data.tainted([layer]) for layer in data.cohort.layers],
        }
    )


def design(data: DiscoverySet, settings: SubtypeSettings, network: RiskNetworkSettings) -> pd.DataFrame:
    """One row of the parameters that the workflow diagram shows."""
    validation = [f"{name} (n = {len(other.clinical)})" for name, other in data.cohort.validation.items()]
    row = (
        settings.model_dump(exclude={"drivers", "unit_fdr"})
        | network.model_dump(include={"hidden", "bottleneck", "epochs", "learning_rate"})
        | {"outcomes": " or ".join(data.outcomes.names), "validation": ", ".join(validation)}
    )
    return pd.DataFrame([row])


def survival_curves(data: DiscoverySet, fits: Mapping[str, Subtypes]) -> pd.DataFrame:
    curves = [
        km_table(time, event, subtype_names(fit.labels)[known]).assign(method=method, outcome=name)
        for method, fit in fits.items()
        if fit.found
        for name, known, time, event in data.outcomes
    ]
    return stack(curves, ["method", "outcome", *KM_COLUMNS])


def network_training(data: DiscoverySet, fits: Mapping[str, Subtypes]) -> pd.DataFrame:
    """How far each trained network moved from the random weights that the untrained control keeps."""
    rows, X = [], data.X.to_numpy()
    for method in ("autoencoder", "converged"):
        trained, untrained = fits[method].encoder, fits["untrained"].encoder
        if isinstance(trained, FeatureEncoder) and isinstance(trained.model, RiskNetwork) and untrained:
            losses = trained.model.losses
            likeness = pd.DataFrame(trained.encode(X)).corrwith(pd.DataFrame(untrained.encode(X))).mean()
            first, last = losses[[0, -1]] if len(losses) else (np.nan, np.nan)
            rows.append((method, max(len(losses) - 1, 0), first, last, likeness))
    return pd.DataFrame(rows, columns=["method", "epochs", "first_loss", "last_loss", "r_with_untrained"])


def findings(evidence: pd.DataFrame) -> Iterator[tuple[str, bool]]:
    """One cohort's conclusions, the honest ones first, each with whether it is honest."""
    cohort, methods = evidence["cohort"].iloc[0], dict(list(evidence.groupby("method")))
    if "autoencoder_clean" in methods:
        subject = f"In {cohort}, on the layers that were not preselected on outcome, the autoencoder"
        yield f"{subject} {_verdict(methods['autoencoder_clean'])}", True
    published = methods["autoencoder"]
    tainted = bool(published["tainted"].any())
    caveat = (
        " Features were preselected on these patients' outcomes, which favours a positive result." * tainted
    )
    yield f"In {cohort}, the autoencoder {_verdict(published)}{caveat}", not tainted
    if (published["status"] == "ok").all():
        claims = [
            f"for {row.outcome} is {row.p_apparent:.1g}, and {row.null_share_significant:.0%} of shuffles "
            f"gave p < {ALPHA}"
            for row in published.itertuples()
        ]
        yield (
            f"In {cohort}, the apparent log-rank p of the autoencoder's subtypes {'; '.join(claims)}.",
            False,
        )


def _verdict(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    if first["status"] != "ok":
        return f"found no subtypes: {first['status']}."
    passed = rows.loc[rows["p_permutation"] < ALPHA, "outcome"]
    verdict = f"better than the same steps do on shuffled outcomes for {' and '.join(passed)}"
    if passed.empty:
        verdict = "no better than the same steps do on shuffled outcomes"
    details = [
        f"{row.outcome}: permutation p = {row.p_permutation:.2g}"
        + f", held-out C = {row.c_held_out:.2f}" * bool(np.isfinite(row.c_held_out))
        + f" [{row.c_held_out_low:.2f}, {row.c_held_out_high:.2f}]" * bool(np.isfinite(row.c_held_out_low))
        for row in rows.itertuples()
    ]
    return f"found {first['k']} subtypes, which separate survival {verdict} ({'; '.join(details)})."
