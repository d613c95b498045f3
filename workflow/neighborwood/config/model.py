"""The keys of a stem-map entry that choose the model, and one scenario's share of them."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from neighborwood.config.base import Strict, Sweep
from neighborwood.config.priors import PriorText

FamilyName = Literal[
    "normal", "student_t", "lognormal", "bernoulli", "binomial", "poisson", "negative_binomial"
]
KernelName = Literal[
    "gaussian",
    "exponential",
    "power",
    "hyperbolic",
    "flat",
    "2dt",
    "lognormal",
    "exponential_power",
]
LinkName = Literal["identity", "log", "logit", "cloglog"]
LayoutName = Literal["auto", "compressed", "segment", "matrix"]
Parameterization = Literal["auto", "centered", "non_centered"]

MEASURED_FAMILIES = ("normal", "student_t", "lognormal")
COUNT_FAMILIES = ("poisson", "negative_binomial")
DISPERSAL_KERNELS = ("2dt", "lognormal", "exponential_power")
# Undefined or infinitely steep at distance zero, so nearer neighbors stand at the least distance.
SINGULAR_KERNELS = ("power", "lognormal", "exponential_power")
LINKS = {
    "normal": ("identity", "log"),
    "student_t": ("identity", "log"),
    "lognormal": ("log",),
    "bernoulli": ("logit", "cloglog"),
    "binomial": ("logit",),
    "poisson": ("log", "identity"),
    "negative_binomial": ("log", "identity"),
}


class _UnsweptChoices(Strict):
    family: FamilyName
    """The distribution of the response."""
    link: LinkName | None = None
    """By default the family's usual link. Counts may take `identity`: a background rate plus what
    each source adds. That is their default when the entry has a dispersal kernel. `normal` and
    `student_t` may take `log`, and survival `cloglog`."""
    crowding_power: Literal["estimated"] | PositiveFloat | None = None
    """How the response to crowding bends: 1 is a straight line, and less saturates. By default it
    is `estimated` with `neighbor_classes`, `effect_varies_by`, `effect_depends_on` or `by`, and
    otherwise 1. In seed rain it is always 1."""
    class_kernels: Literal["separate", "shared"] = "separate"
    """Whether each class of neighbors has its own decay, about a common one."""
    size_exponent: Literal["estimated", "none"] | float = "estimated"
    """The power of a neighbor's size: `estimated`, a number, or `none` to count all alike."""
    shape: Literal["estimated"] | PositiveFloat | dict[KernelName, PositiveFloat] = "estimated"
    """That of a dispersal kernel: `estimated`, a number, or one by kernel, such as `{2dt: 1}`."""
    priors: dict[str, PriorText] = Field(default_factory=dict)
    """Priors by parameter, in the data's units, such as `decay: "lognormal(-1, 1)"`. `coef`,
    `effect` and `group_sd` set all of their kind, `coef[dbh]` one."""

    @model_validator(mode="after")
    def _link_suits_family(self) -> Self:
        if self.link and self.link not in LINKS[self.family]:
            links = " or ".join(LINKS[self.family])
            raise ValueError(f"family {self.family} takes link {links}, not {self.link}.")
        return self


class ModelSettings(_UnsweptChoices):
    """What one scenario says of the model, and of how to fit it."""

    kernel: KernelName = "exponential"
    radius: PositiveFloat
    layout: LayoutName = "auto"
    parameterization: Parameterization = "auto"
    neighbors: bool = True
    """False for the model without crowding, which comparisons start from."""

    @property
    def fixed_shape(self) -> float | None:
        shape = self.shape.get(self.kernel) if isinstance(self.shape, dict) else self.shape
        return None if shape == "estimated" else shape

    @property
    def adds_sources(self) -> bool:
        """Whether the mean is a background plus what each source adds, all of it positive."""
        by_default = self.link is None and self.kernel in DISPERSAL_KERNELS
        return self.family in COUNT_FAMILIES and (self.link == "identity" or by_default)


class ModelChoices(_UnsweptChoices):
    kernel: Sweep[KernelName] = Field(["exponential"])
    """How a neighbor's weight falls with distance. A list is swept."""
    radius: Sweep[PositiveFloat]
    """The distance beyond which plants are no neighbors, in the map's unit. A list is swept."""
    layout: Sweep[LayoutName] = Field(["auto"])
    """How crowding is computed. All layouts give the same posterior. A list is swept."""
    parameterization: Sweep[Parameterization] = Field(["auto"])
    """How group effects are sampled. `auto` centers each level as far as its data warrant. All
    give the same posterior. A list is swept."""

    @model_validator(mode="after")
    def _a_kernel_has_the_shape(self) -> Self:
        shaped = set(self.kernel) & set(DISPERSAL_KERNELS)
        named = self.shape if isinstance(self.shape, dict) else {}
        if self.shape != "estimated" and not (shaped and shaped.issuperset(named)):
            raise ValueError(f"`shape` needs one of {', '.join(DISPERSAL_KERNELS)} in `kernel`.")
        return self

    @property
    def chosen_link(self) -> str | None:
        """One for all of the entry's kernels, so that a sweep compares nothing but them."""
        disperses = self.family in COUNT_FAMILIES and set(self.kernel) & set(DISPERSAL_KERNELS)
        return self.link or ("identity" if disperses else None)

    def scenario_model(self, **swept: Any) -> ModelSettings:
        """The model at the given swept values, and at the first value of the other swept keys."""
        chosen = {key: getattr(self, key) for key in ModelChoices.model_fields}
        chosen = {key: one[0] if isinstance(one, list) else one for key, one in chosen.items()}
        return ModelSettings(**(chosen | {"link": self.chosen_link} | swept))
