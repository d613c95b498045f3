"""All that can be said about an entry's data without fitting anything."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from neighborwood.base.study import Study
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.model.parameters import scalars_of
from neighborwood.tidy.build import build_study
from neighborwood.tidy.reach import refuse_unreached


def check_entry(entry: Any) -> list[str]:
    """Lines that describe a stem-map entry's data. Raises InputError where a run would."""
    study, _ = build_study(TidySettings.of(entry))
    for radius in {min(entry.radius), max(entry.radius)}:
        refuse_unreached(study, radius)
    for kernel in entry.kernel:
        scalars_of(study, entry.scenario_model(kernel=kernel))
    return study_lines(study)


def study_lines(study: Study) -> list[str]:
    notes = study.notes
    lines = [f"{len(study.focal):,} responses, {len(study.plants):,} possible neighbors"]
    terms = {
        "columns": [f"{role} = {name}" for role, name in notes["columns"].items()],
        "covariates": list(study.covariates),
        "groups": [
            f"{name} ({levels.nunique():,} levels)" for name, levels in study.groups.items()
        ],
        "neighbor classes": study.classes if len(study.classes) > 1 else [],
        "levels fitted": list(notes.get("levels", ())),
        "levels skipped": [f"{name} ({n})" for name, n in notes.get("skipped_levels", {}).items()],
    }
    lines += [f"{kind}: {', '.join(names)}" for kind, names in terms.items() if names]
    for file, counts in groupby(notes["counts"], itemgetter("file")):
        lines.append(f"{file}:")
        for count in counts:
            verdict = ": ".join(filter(None, (count["role"].replace("_", " "), count["reason"])))
            lines.append(f"{count['count']:>10,} {verdict}")
    return lines + [f"Note: {remark}" for remark in notes["remarks"]]
