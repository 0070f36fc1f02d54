"""Helpers for the nbomics notebooks. Names load on first use, so that commands start quickly."""

from importlib import import_module
from typing import Any

_HOMES = {
    "CohortError": "core.errors",
    "load_cohort": "cohort.load",
    "run_dap": "classification.dap",
    "cox_screen": "survival.screen",
    "rsnf_ranking": "fusion.rsnf",
    "load_model": "models.store",
    "open_study": "run.study",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nbomics' has no attribute {name!r}")
    return getattr(import_module(f"nbomics.{_HOMES[name]}"), name)
