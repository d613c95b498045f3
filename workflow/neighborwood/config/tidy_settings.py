"""All that tidying depends on, so that other changes to an entry do not redo it."""

from typing import Any, Self

from pydantic import Field, PositiveFloat

from neighborwood.base.errors import InputError
from neighborwood.config.field_data import Derived, FieldData
from neighborwood.config.model import (
    COUNT_FAMILIES,
    MEASURED_FAMILIES,
    SINGULAR_KERNELS,
    FamilyName,
)

_NOT_IN_SEED_RAIN = ("neighbor_weights", "species_pairs", "effect_depends_on")
_ONLY_IN_SEED_RAIN = ("fecundity_covariates", "maturation", "mature")


class TidySettings(FieldData):
    family: FamilyName
    uses_sizes: bool = True
    edge_radius: PositiveFloat | None = None
    counts_least_distance: bool = False
    adds_sources: bool = False
    rivals: list[dict[str, Any]] = Field(default_factory=list)
    """The keys by which each variant that it is compared with reads the data."""

    @classmethod
    def of(cls, entry: Any) -> Self:
        """From an entry that is both `FieldData` and `ModelChoices`."""
        variants = getattr(entry, "variants", {}).values()
        settings = cls(
            **{key: getattr(entry, key) for key in FieldData.model_fields},
            family=entry.family,
            uses_sizes=entry.size_exponent != "none"
            or any(one.given.get("size_exponent", "none") != "none" for one in variants),
            rivals=[
                {key: value for key, value in one.given.items() if key in FieldData.model_fields}
                for one in variants
            ],
            edge_radius=max(entry.radius) if entry.trims_edges else None,
            counts_least_distance=any(kernel in SINGULAR_KERNELS for kernel in entry.kernel),
            adds_sources=entry.family in COUNT_FAMILIES and entry.chosen_link == "identity",
        )
        settings._refuse_unsuited_family()
        settings._refuse_unsuited_link(entry.link, entry.crowding_power)
        return settings.model_copy(update={} if settings.has_buffer else {"edge_radius": None})

    @property
    def derive(self) -> str | None:
        return self.response.derive if isinstance(self.response, Derived) else None

    @property
    def response_name(self) -> str:
        return self.derive or str(self.response)

    @property
    def is_implied(self) -> bool:
        return self.structure == "implied"

    @property
    def is_survival(self) -> bool:
        return self.family == "bernoulli" and bool(self.derive or self.interval)

    @property
    def has_repeat_intercepts(self) -> bool:
        return not self.is_survival if self.repeat_intercepts is None else self.repeat_intercepts

    @property
    def scales_sigma(self) -> bool:
        by_default = self.is_implied and self.derive in ("growth", "relative_growth")
        return by_default if self.sigma_scales_with_size is None else self.sigma_scales_with_size

    @property
    def has_maturation(self) -> bool:
        by_default = self.is_implied and self.adds_sources and bool(self.sites)
        return self.uses_sizes and (by_default if self.maturation is None else self.maturation)

    @property
    def has_buffer(self) -> bool:
        """Not in seed rain, whose background takes up what comes from beyond the map."""
        is_rain = self.adds_sources and bool(self.sites) and self.boundary == "auto"
        return not (self.has_ground or is_rain)

    @property
    def has_ground(self) -> bool:
        """Whether neighbors or seed from off the map are allowed for."""
        is_mapped_rain = self.adds_sources and bool(self.sites) and not self.pairs
        is_wanted = self.is_implied and self.boundary != "none"
        return self.edges == "allow" or (is_mapped_rain and is_wanted and not self.larger_only)

    def _refuse_unsuited_link(self, link: str | None, power: str | float | None) -> None:
        if link == "cloglog" and not self.is_survival:
            raise InputError(
                "Link cloglog is for survival. Derive it or, for a column in which 1 survived, "
                "give the `interval`."
            )
        for key in _ONLY_IN_SEED_RAIN * (not self.adds_sources):
            if getattr(self, key):
                raise InputError(
                    f"`{key}` is for seed rain: counts, with a dispersal kernel such as 2dt or "
                    "with `link: identity`."
                )
        keys = [key for key in _NOT_IN_SEED_RAIN if getattr(self, key)]
        for key in (keys + ["crowding_power"] * (power not in (None, 1))) * self.adds_sources:
            raise InputError(
                f"In seed rain each source adds its own seed, so `{key}` does not apply. Remove "
                "it, or give `link: log`."
            )

    def _refuse_unsuited_family(self) -> None:
        needs = {
            "`exposure`": (self.exposure, COUNT_FAMILIES),
            "`trials`": (self.trials, ("binomial",)),
            "`sigma_scales_with_size`": (self.sigma_scales_with_size, MEASURED_FAMILIES),
            "Survival": (self.derive == "survival", ("bernoulli",)),
            "Growth": (self.derive in ("growth", "relative_growth"), MEASURED_FAMILIES),
            "`interval` with a response column": (
                self.interval and not self.derive,
                ("bernoulli",),
            ),
        }
        for subject, (given, families) in needs.items():
            if given and self.family not in families:
                raise InputError(
                    f"{subject} needs family {' or '.join(families)}, not {self.family}."
                )
        if self.family == "binomial" and not self.trials:
            raise InputError("Family binomial needs `trials`: a column, or a number.")
