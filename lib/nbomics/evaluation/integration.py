"""juxt, rSNF and INF for every pair of layers, with the whole procedure rerun inside each outer fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product

import pandas as pd

from nbomics.classification.dap import CLASSIFIERS, RANKINGS
from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort
from nbomics.core.cache import cached
from nbomics.core.parallel import parallel_map
from nbomics.evaluation.nesting import OK, Fit, Part, Problem, fit_part, make_problem
from nbomics.fusion.inf import TunedRanking, intersection, tuned_ranking
from nbomics.fusion.settings import FusionSettings

METHODS = ("juxt", "rsnf", "inf")


@dataclass(frozen=True)
class Integration:
    """One endpoint and one pair of layers. Each list follows `parts`, and is empty unless `status` is ok."""

    problem: Problem
    status: str
    parts: list[Part]
    rankings: list[TunedRanking]
    fits: dict[tuple[str, str, str], list[Fit]]
    """By method, classifier and ranking. INF's fit has no DAP where the intersection was too small."""

    def scored_fits(self, method: str, classifier: str, ranking: str) -> list[Fit]:
        """As `fits`, but an outer fold without a model is scored by its juxt model."""
        fits, juxt = self.fits[method, classifier, ranking], self.fits["juxt", classifier, ranking]
        return fits[:1] + [fit if fit.dap else other for fit, other in zip(fits[1:], juxt[1:], strict=True)]


def layer_pairs(cohort: Cohort) -> list[tuple[str, str]]:
    return list(combinations(cohort.layers, 2))


def integrate(
    cohort: Cohort, dap: DapSettings, nested: NestedSettings, fusion: FusionSettings, seed: int
) -> list[Integration]:
    """Every endpoint on every pair of layers, each on the patients who have both layers."""
    return [
        run
        for pair in layer_pairs(cohort)
        for run in _integrate_pair(cohort, pair, dap, nested, fusion, seed)
    ]


def _integrate_pair(
    cohort: Cohort,
    pair: tuple[str, str],
    dap: DapSettings,
    nested: NestedSettings,
    fusion: FusionSettings,
    seed: int,
) -> Iterator[Integration]:
    problems = [make_problem(cohort, endpoint, pair) for endpoint in cohort.endpoints]
    parts = {
        (problem.endpoint, number): part
        for problem in problems
        if problem.status(dap, nested) == OK
        for number, part in enumerate(problem.parts(dap, nested, seed))
    }
    # The parts on all training patients take longest, so they start first.
    places = sorted(parts, key=lambda place: place[1] > 0)
    patients = cohort.patients(pair)

    # The ranking is keyed on the settings that it uses alone, and serves every classifier.
    variance = DapSettings(frequency_ratio=dap.frequency_ratio, distinct_percent=dap.distinct_percent)
    tasks = {p: (parts[p].labels, _grid(fusion, outer=p[1] > 0), parts[p].seed) for p in places}
    layers = [cohort.matrix([name], patients) for name in pair]
    # The full grid is most of the work, so its points are shared out. An outer fold's small grid is one task.
    rankings = {place: cached(_rank)(tasks[place], layers, variance) for place in places if place[1] == 0}
    outer = {place: task for place, task in tasks.items() if place not in rankings}
    ranked = parallel_map(_rank, outer.values(), layers, variance, label="SNF and rSNF", cache=True)
    rankings.update(zip(outer, ranked, strict=True))

    X = pd.concat(layers, axis=1)
    del layers
    grid = list(product(places, CLASSIFIERS))
    work = [(parts[place], rankings[place].features, classifier) for place, classifier in grid]
    results = parallel_map(
        _fit_methods, work, X, fusion.min_intersection, label="juxt, rSNF, INF", cache=True
    )
    fitted = dict(zip(grid, results, strict=True))

    for problem in problems:
        own = [place for place in parts if place[0] == problem.endpoint]
        fits = {
            (method, classifier, ranking): [fitted[place, classifier][method, ranking] for place in own]
            for method, classifier, ranking in product(METHODS, CLASSIFIERS, RANKINGS)
        }
        status = problem.status(dap, nested)
        yield Integration(problem, status, [parts[p] for p in own], [rankings[p] for p in own], fits)


def _grid(fusion: FusionSettings, outer: bool) -> FusionSettings:
    k, alpha = (fusion.nested_k, fusion.nested_alpha) if outer else (fusion.k, fusion.alpha)
    return FusionSettings(
        k=k, alpha=alpha, **fusion.model_dump(include={"tuning_folds", "tuning_repeats", "rounds"})
    )


def _rank(
    task: tuple[pd.Series, FusionSettings, int], layers: list[pd.DataFrame], dap: DapSettings
) -> TunedRanking:
    labels, fusion, seed = task
    return tuned_ranking(layers, labels, dap, fusion, seed)


def _fit_methods(
    task: tuple[Part, tuple[str, ...], str], X: pd.DataFrame, min_intersection: int
) -> dict[tuple[str, str], Fit]:
    """One classifier's fits by method and ranking. The rSNF list is its own ranking, so it is fitted once."""
    part, rsnf_list, classifier = task
    *juxts, rsnf = fit_part(part, X, classifier, [*RANKINGS, rsnf_list])
    fits: dict[tuple[str, str], Fit] = {}
    for ranking, juxt in zip(RANKINGS, juxts, strict=True):
        inf = juxt
        if juxt.dap and rsnf.dap:
            shared = intersection(X.columns, juxt.dap.features, rsnf.dap.features)
            if len(shared) < min_intersection:
                inf = Fit(
                    None,
                    juxt.scores.iloc[:0],
                    f"intersection too small ({len(shared)}; {min_intersection} needed)",
                )
            elif len(shared) < len(juxt.dap.borda):  # else INF would only repeat juxt
                [inf] = fit_part(part, X[shared], classifier, [ranking])
        fits |= {
            (method, ranking): _slim(fit) for method, fit in zip(METHODS, (juxt, rsnf, inf), strict=True)
        }
    return fits


def _slim(fit: Fit) -> Fit:
    """Without the tail of the Borda list, which is most of a result's size."""
    return (
        replace(fit, dap=replace(fit.dap, borda=fit.dap.borda.iloc[: fit.dap.n_features].copy()))
        if fit.dap
        else fit
    )
