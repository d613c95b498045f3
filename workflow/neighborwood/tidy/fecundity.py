"""What the plants' table says of how much seed each sheds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from neighborwood.base.description import Recipe
from neighborwood.base.errors import InputError
from neighborwood.base.study import SOURCE, Study
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy import terms
from neighborwood.tidy.responses import yes_or_no
from neighborwood.tidy.roster import Roster

_KEY = "fecundity_covariates"
# Statuses are counted in classes of this width in log size.
_CLASS_WIDTH = 0.02


@dataclass(frozen=True)
class SourceTerms:
    coding: terms.Coding
    means: dict[str, float]
    statuses: tuple[tuple[float, int, int], ...]

    def added_to(self, study: Study, settings: TidySettings) -> Study:
        matures = settings.has_maturation and np.ptp(study.plants.get("size", 0)) > 0
        return replace(
            study,
            source_covariates=tuple(self.means),
            matures=bool(matures),
            statuses=self.statuses if matures else (),
        )


def _read_statuses(plants: Roster, name: str) -> tuple[tuple[float, int, int], ...]:
    """Immature plants are no sources. A plant that did not change counts once."""
    data = plants.data
    status = yes_or_no(plants.rows.named(name, "mature"), "as `mature` needs. Leave unknown empty")
    seen = data[["individual", "size"]].assign(status=status)[plants.is_neighbor]
    seen = seen.dropna().drop_duplicates()
    data["seen_mature"] = (status == 1).astype(float)
    plants.bar_as_neighbor(status == 0, "immature")
    sizes = np.exp((np.log(seen["size"]) / _CLASS_WIDTH).round() * _CLASS_WIDTH)
    counts = seen["status"].groupby(sizes).agg(["sum", "size"])
    return tuple((float(size), int(yes), int(n)) for size, yes, n in counts.itertuples())


def read_source_terms(
    plants: Roster, settings: TidySettings, fitted: Recipe | None = None
) -> SourceTerms:
    """Their columns go into the roster's data. `fitted` is of the map that was fitted."""
    has_status = settings.mature and (not fitted or plants.rows.find(settings.mature))
    statuses = _read_statuses(plants, str(settings.mature)) if has_status else ()
    named, used = list(dict.fromkeys(settings.fecundity_covariates)), plants.is_neighbor
    if settings.uses_sizes and (size := terms.size_term(plants, named)):
        raise InputError(f"Fecundity follows size already. Remove {size} from `{_KEY}`.")
    values = pd.DataFrame({term: terms.read_term(plants.rows, term, _KEY, used) for term in named})
    coding = fitted.source_coding if fitted else terms.coding_of(values[used]) if named else {}
    columns = terms.coded(values, Recipe(covariates=named, coding=coding), plants.rows)
    for term, names in terms.columns_of(named, coding, plants.rows).items():
        is_known = values[term].isin(coding[term]) if term in coding else values[term].notna()
        # Its seed falls all the same.
        plants.note_altered(used & ~is_known, term, f"no {term}, so as a source it has the mean")
        columns.loc[~is_known, names] = np.nan
    means = fitted.source_means if fitted else columns[used].mean().to_dict() if named else {}
    centered = (columns - pd.Series(means)).fillna(0)
    for name in terms.redundant(centered[used]) if named and not fitted else ():
        raise InputError(
            f"Among the sources, {name} is constant or follows from the ones before it. "
            f"Remove it from `{_KEY}`."
        )
    for name in means:
        plants.data[SOURCE + name] = centered[name]
    return SourceTerms(coding, means, statuses)
