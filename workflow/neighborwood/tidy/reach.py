"""Whether a radius reaches anyone."""

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.neighbors.search import find_pairs
from neighborwood.tidy.places import spots_of, typical_spacing


def refuse_unreached(study: Study, radius: float) -> None:
    if next(find_pairs(study, radius), None) is not None:
        return
    if study.measured is None:
        hint = f"Plants typically stand {typical_spacing(spots_of(study.plants)):.3g} apart"
    else:
        hint = f"The smallest distance is {study.measured['distance'].min():.3g}"
    raise InputError(
        f"No focal plant or site has a neighbor within the radius of {radius:g}. {hint}. "
        "Check that the radius and all tables use one unit and one origin."
    )
