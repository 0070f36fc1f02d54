"""The cohorts of a run, and the parts of them that play each role."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from nbomics.cohort.cohort import Cohort
from nbomics.core.errors import UserError
from nbomics.run.parameters import Parameters, Role, Roles


def fetch_data(parameters: Parameters) -> list[Path]:
    """Find or download a profile's public files at once, so that a failure lists all that are missing."""
    from nbomics.cohort.downloads import locate
    from nbomics.cohort.load import required_files

    descriptions = [parameters.cohort] if parameters.cohort else parameters.cohorts.values()
    return list(dict.fromkeys(locate([name for path in descriptions for name in required_files(path)])))


class Cast:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    @cached_property
    def described(self) -> dict[str, Cohort]:
        parameters, cohorts = self._parameters, {}
        if parameters.simulation:
            from nbomics.cohort.simulate import simulate_cohorts

            cohorts = simulate_cohorts(parameters.simulation)
        if parameters.cohort or parameters.cohorts:
            from nbomics.cohort.load import load_cohort

            own = [load_cohort(parameters.cohort)] if parameters.cohort else []
            cohorts |= {cohort.name: cohort for cohort in own}
            cohorts |= {
                name: replace(load_cohort(path), name=name) for name, path in parameters.cohorts.items()
            }
        return cohorts

    @property
    def with_validation(self) -> list[Cohort]:
        cohorts = list(self.described.values())
        return cohorts + [other for cohort in cohorts for other in cohort.validation.values()]

    def playing(self, role: str) -> list[Cohort]:
        if role == "all":
            return list(self.described.values())
        if role not in Roles.model_fields:
            raise UserError(f"There is no role {role!r}; the roles are {', '.join(Roles.model_fields)}.")
        if self._parameters.roles is None:
            cohorts = self.playing("all")
        else:
            cohorts = [self._select(part) for part in getattr(self._parameters.roles, role)]
        if len({cohort.name for cohort in cohorts}) < len(cohorts):
            raise UserError(f"roles.{role} uses one cohort twice; give each use its own `name`.")
        return [cohort for cohort in cohorts if _can_play(cohort, role)]

    def _select(self, part: Role) -> Cohort:
        _require("cohort", [part.cohort], self.described)
        cohort = self.described[part.cohort]
        _require("group", [part.group] if part.group else [], cohort.groups)
        _require("layer", part.layers or (), cohort.layers)
        _require("endpoint", part.endpoints or (), cohort.endpoints)
        layers = {name: name for name in part.layers} if part.layers else None
        cohort = cohort.select(part.name, part.group, layers)
        if part.endpoints is not None:
            cohort = replace(cohort, endpoints={name: cohort.endpoints[name] for name in part.endpoints})
        return replace(
            cohort, split=cohort.split if part.split else None, validation=_sharing_a_layer(cohort)
        )


def _sharing_a_layer(cohort: Cohort) -> dict[str, Cohort]:
    narrowed = {
        name: other.select(layers={layer: layer for layer in other.layers if layer in cohort.layers})
        for name, other in cohort.validation.items()
    }
    return {name: other for name, other in narrowed.items() if other.layers}


def _can_play(cohort: Cohort, role: str) -> bool:
    if role == "classification":
        return bool(cohort.endpoints)
    return bool(cohort.survival or (role == "autoencoder" and cohort.endpoints))


def _require(kind: str, names: list[str] | tuple[str, ...], known: dict) -> None:
    for name in names:
        if name not in known:
            raise UserError(f"`roles` names the {kind} {name!r}, but there are only: {', '.join(known)}.")
