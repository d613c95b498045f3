"""All that can be said about an entry's data without fitting anything."""

from itertools import groupby
from operator import attrgetter
from typing import Any

from neighborwood.base.study import Study
from neighborwood.model.build import build_model
from neighborwood.tidy.reach import refuse_unreached


def check_stem_map(study: Study, entry: Any) -> list[str]:
    """Lines that describe a stem-map entry's data. Raises InputError where a run would."""
    for radius in {min(entry.radius), max(entry.radius)}:
        refuse_unreached(study, radius)
    for kernel in entry.kernel:
        build_model(study, entry.scenario_model(kernel=kernel))
    return study_lines(study)


def study_lines(study: Study) -> list[str]:
    about = study.description
    lines = [f"{len(study.focal):,} responses, {len(study.plants):,} possible neighbors"]
    terms = {
        "columns": [f"{role} = {name}" for role, name in about.columns.items()],
        "covariates": list(study.covariates),
        "groups": [
            f"{name} ({levels.nunique():,} levels)" for name, levels in study.groups.items()
        ],
        "neighbor classes": study.classes if len(study.classes) > 1 else [],
        "levels fitted": list(study.split.fitted),
        "levels skipped": [f"{name} ({n})" for name, n in study.split.skipped.items()],
    }
    lines += [f"{kind}: {', '.join(names)}" for kind, names in terms.items() if names]
    for file, counts in groupby(about.counts, attrgetter("file")):
        lines.append(f"{file}:")
        for count in counts:
            verdict = ": ".join(filter(None, (count.role.replace("_", " "), count.reason)))
            lines.append(f"{count.count:>10,} {verdict}")
    return lines + [f"Note: {remark}" for remark in about.remarks]
