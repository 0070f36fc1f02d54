"""Parameters of similarity network fusion and of the rankings built on it."""

from typing import Annotated

from pydantic import Field

from nbomics.core.settings import Settings

Neighbours = Annotated[tuple[Annotated[int, Field(ge=2)], ...], Field(min_length=1)]
Widths = Annotated[tuple[Annotated[float, Field(ge=0.1, le=2)], ...], Field(min_length=1)]


class FusionSettings(Settings):
    k: Neighbours = tuple(range(10, 31))
    """The numbers of neighbours K that the tuning tries."""
    alpha: Widths = tuple(step / 100 for step in range(30, 81, 5))
    """The kernel widths that the tuning tries."""
    nested_k: Neighbours = (10, 20, 30)
    """The coarser grid of K, tuned afresh inside each outer fold."""
    nested_alpha: Widths = (0.3, 0.55, 0.8)
    """The coarser grid of kernel widths, tuned afresh inside each outer fold."""
    tuning_folds: int = Field(5, ge=2)
    """Folds whose sub-networks are clustered to score one pair of K and alpha."""
    tuning_repeats: int = Field(10, ge=1)
    """Repeats of that split."""
    rounds: int = Field(20, ge=1)
    """Rounds of diffusion between the layers' networks."""
    min_intersection: int = Field(5, ge=1)
    """INF needs at least this many features shared by the juxt and rSNF signatures."""
