"""Everything that the report of a stem map reads, and the words it has for the data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from neighborwood.base.study import Study
from neighborwood.checks.assessment import Assessment
from neighborwood.checks.evidence import Evidence, weigh_evidence
from neighborwood.checks.held_out import held_out_group
from neighborwood.config.model import COUNT_FAMILIES, NeighborhoodModel
from neighborwood.model.names import Values
from neighborwood.page.common import FitRecord
from neighborwood.page.parts import Finding, Picture, Section
from neighborwood.page.style import save_figure
from neighborwood.page.wording import number, with_unit
from neighborwood.posterior.comparison import (
    BASELINE,
    Difference,
    difference,
    leading_scenario,
    read_loo,
)
from neighborwood.posterior.fitted import model_of
from neighborwood.posterior.stored import load_posterior, values_of


class Chapter(NamedTuple):
    """A section, and the findings that rest on it."""

    findings: list[Finding]
    section: Section
    doubt: str = ""
    """A clause on why the evidence for an effect may mislead, which the first finding repeats."""


@dataclass(frozen=True)
class Analysis:
    name: str
    folder: Path
    study: Study
    comparison: pd.DataFrame
    labels: Mapping[str, str]
    seed: int
    fits: dict[str, FitRecord] = field(default_factory=dict)
    models: dict[str, NeighborhoodModel] = field(default_factory=dict)
    draws: dict[str, Values] = field(default_factory=dict)
    """Of the converged scenarios, without the effects of levels."""
    scores: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Of the converged scenarios."""

    @classmethod
    def load(cls, name: str, folder: Path, labels: Mapping[str, str], seed: int) -> Self:
        comparison = pd.read_csv(folder / "comparison.csv")
        analysis = cls(name, folder, Study.load(folder / "study"), comparison, labels, seed)
        for scenario in comparison["scenario"]:
            tree = load_posterior(folder / scenario / "posterior.nc")
            analysis.fits[scenario], analysis.models[scenario] = FitRecord.of(tree), model_of(tree)
            if (scores := read_loo(folder / scenario / "checks")) is not None:
                analysis.scores[scenario] = scores
                analysis.draws[scenario] = {
                    parameter: draws
                    for parameter, draws in values_of(tree).items()
                    if not parameter.startswith("group_effect[")
                }
        return analysis

    @cached_property
    def leader(self) -> str:
        """The scenario that the report describes. Empty if none converged."""
        return leading_scenario(self.comparison) or ""

    @cached_property
    def tree(self) -> xr.DataTree:
        return load_posterior(self.folder / self.leader / "posterior.nc")

    @cached_property
    def assessment(self) -> Assessment:
        return Assessment.load(self.folder / self.leader / "checks")

    @property
    def model(self) -> NeighborhoodModel:
        return self.models[self.leader]

    @property
    def values(self) -> Values:
        return self.draws[self.leader]

    @property
    def candidates(self) -> dict[str, NeighborhoodModel]:
        """The converged scenarios that have neighbors, the best first."""
        return {name: self.models[name] for name in self.scores if name != BASELINE}

    @cached_property
    def evidence(self) -> Evidence:
        gain = Difference(np.nan, np.nan)
        if BASELINE in self.scores:
            gain = difference(self.scores[self.leader], self.scores[BASELINE])
        return weigh_evidence(self.study, self.model, self.values, gain)

    @cached_property
    def _varied(self) -> list[str]:
        keys = ("layout", "parameterization")
        return [key for key in keys if self.comparison[key].nunique() > 1]

    def title(self, scenario: str) -> str:
        """Such as `gaussian kernel, 10 m`."""
        if scenario == BASELINE:
            return "no neighbors"
        model = self.models[scenario]
        more = [getattr(model, key).replace("_", "-") for key in self._varied]
        return ", ".join([f"{model.kernel} kernel", self.radius(model.radius), *more])

    def radius(self, radius: float) -> str:
        return self.distance(radius) if self.unit("distance") else f"radius {number(radius)}"

    def distance(self, distance: float) -> str:
        return with_unit(number(distance), self.unit("distance"))

    def unit(self, quantity: str) -> Any:
        return self.study.description.units.get(quantity)

    def axis(self, label: str, quantity: str) -> str:
        return f"{label} ({unit})" if (unit := self.unit(quantity)) else label

    def label(self, parameter: str) -> str:
        own = self.labels.get(parameter)
        return f"{parameter} ({own})" if own else parameter

    @property
    def response(self) -> str:
        return self.study.description.response

    @property
    def is_share(self) -> bool:
        return self.model.family in ("bernoulli", "binomial")

    @property
    def subject(self) -> str:
        """What a response is measured on."""
        return "site" if np.all(self.study.focal.get("individual", 0) < 0) else "plant"

    @cached_property
    def held_out(self) -> str:
        """What leave-one-out leaves out."""
        return f"{group} group" if (group := held_out_group(self.study)) else self.subject

    @property
    def outcome(self) -> str:
        """The response as the subject of a sentence."""
        if self.model.family in COUNT_FAMILIES:
            return f"the count of {self.response}"
        return f"the share {self.response}" if self.model.family == "binomial" else self.response

    def picture(self, name: str, drawn: tuple[Figure, pd.DataFrame], caption: str) -> Picture:
        png = self.folder / "figures" / f"{name}.png"
        figure, numbers = drawn
        # Laid out once here, and not again for each format.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine(None)
        save_figure(figure, numbers, png)
        return Picture(png, caption)
