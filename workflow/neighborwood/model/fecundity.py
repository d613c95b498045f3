"""What decides a source's seed besides its size. The twin of stan/functions/sources.stan."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit

from neighborwood.base.study import SOURCE, Study
from neighborwood.config.priors import Prior
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids, Scalar

SIZE, STEEPNESS, UNMAPPED = "maturation_size", "maturation_steepness", "unmapped_density"
PARAMETERS = (SIZE, STEEPNESS, UNMAPPED, "fecundity_coef")


def log_sizes(study: Study) -> np.ndarray:
    if "size" not in study.plants:
        return np.zeros(len(study.plants))
    return np.log(study.plants["size"].to_numpy(float))


def _has_fecundity(study: Study) -> bool:
    has_ground = study.is_seed_rain and study.mapped_areas
    return bool(study.matures or has_ground or study.source_covariates)


def traits_of(study: Study, is_off_the_map: bool = False) -> np.ndarray:
    """A row a plant: whether it may be immature, whether it is off the map, and its covariates."""
    plants = study.plants
    if not _has_fecundity(study):
        return np.zeros((len(plants), 0))
    ones = np.ones(len(plants))
    may_be_immature = study.matures * (ones - plants.get("seen_mature", 0))
    covariates = (plants[SOURCE + name] for name in study.source_covariates)
    return np.column_stack([may_be_immature, is_off_the_map * ones, *covariates])


def fecundities(parameters: np.ndarray, log_size: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """Of shape (point, plant), relative to an average mature one of the same size."""
    size, steepness, unmapped = parameters[:3, :, None]
    immature = expit(steepness * (np.log(size) - log_size))
    coef = np.column_stack([np.log(unmapped), parameters[3:].T])
    return np.exp(coef @ traits[:, 1:].T) * (1 - traits[:, 0] * immature)


@dataclass(frozen=True)
class Fecundity:
    covariates: tuple[str, ...]
    matures: bool
    has_ground: bool
    statuses: tuple[tuple[float, int, int], ...]
    """For each size: how many plants were seen to be mature, and of how many."""

    @classmethod
    def of(cls, study: Study) -> Self | None:
        parts = (study.source_covariates, study.matures, bool(study.mapped_areas), study.statuses)
        return cls(*parts) if _has_fecundity(study) else None

    @property
    def names(self) -> list[str]:
        return [SIZE, STEEPNESS, UNMAPPED, *(f"fecundity_coef[{n}]" for n in self.covariates)]

    def scalars(self, study: Study) -> list[Scalar]:
        log_size, sds = log_sizes(study), traits_of(study)[:, 2:].std(axis=0)
        size, width = np.exp(np.quantile(log_size, 0.25)), max(1.25 * log_size.std(), 0.5)
        curve = [Scalar.lognormal(SIZE, size, width), Scalar.lognormal(STEEPNESS, 5.0, 0.5)]
        ground = Scalar(UNMAPPED, Prior("gamma", (3.0, 3.0)), 1.0)
        coefs = zip(self.names[3:], sds, strict=True)
        return [
            *curve * self.matures,
            *[ground] * self.has_ground,
            *(Scalar.normal(name, 0.0, 1 / sd, 0.75) for name, sd in coefs),
        ]

    @property
    def average_traits(self) -> np.ndarray:
        """Of one mapped plant whose status is unknown."""
        return np.eye(1, 2 + len(self.covariates)) * self.matures

    def log_evidence(self, values: Values) -> np.ndarray | float:
        """The log likelihood of the statuses."""
        if not self.statuses:
            return 0.0
        size, mature, seen = np.transpose(self.statuses)
        odds = values[STEEPNESS][:, None] * np.log(size / values[SIZE][:, None])
        return log_expit(odds) @ mature + log_expit(-odds) @ (seen - mature)

    def stan_data(self, ids: Ids) -> dict[str, Any]:
        size, mature, seen = np.reshape(self.statuses, (-1, 3)).T
        return {
            "n_traits": 2 + len(self.covariates),
            "fecundity_id": [ids(name) for name in self.names],
            "n_statuses": len(size),
            "status_log_size": np.log(size),
            "n_mature": mature.astype(int),
            "n_seen": seen.astype(int),
        }

    @property
    def factors(self) -> str:
        """Of a source's weight, for the methods text."""
        terms = zip(self.names[3:], self.covariates, strict=True)
        summed = " + ".join(f"{coef}·({name} − its mean)" for coef, name in terms)
        return "maturity · " * self.matures + f"exp({summed}) · " * bool(summed)

    def definitions(self, has_total: bool) -> list[str]:
        curve = f"maturity = 1/(1 + ({SIZE}/size)^{STEEPNESS})"
        curve += ", or the observed status, which ~ Bernoulli(that)" * bool(self.statuses)
        ground = f"crowding includes ground off the map, at {UNMAPPED} times the map's mean density"
        ground += " of sources" + ", and mapped ground beyond the radius at that mean" * has_total
        return [curve] * self.matures + [ground] * self.has_ground
