"""How much a neighbor counts in each class.

Every neighbor is of one kind. It also counts in the total, if there is one, and in each weighting.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from neighborwood.base.study import WITH_TOTAL, Study, Weighting
from neighborwood.neighbors.pairs import Pairs

type OfPairs = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the numbers of focal rows and of plants, in shapes that broadcast."""


def _is_other_species(study: Study) -> OfPairs:
    species, _ = pd.factorize(pd.concat([study.focal["species"], study.plants["species"]]))
    own, others = np.split(species, [len(study.focal)])
    return lambda focal, neighbor: own[focal] != others[neighbor]


def kind_of(study: Study) -> OfPairs:
    """Its place in `study.kinds`."""
    if "neighbor_class" in study.plants:
        codes = pd.Index(study.classes).get_indexer(study.plants["neighbor_class"])
        return lambda focal, neighbor: codes[neighbor] + 0 * focal
    if study.tells_conspecifics:
        return _is_other_species(study)
    return lambda focal, neighbor: 0 * (focal + neighbor)


def _weighting(study: Study, weighting: Weighting) -> OfPairs:
    if weighting.by == "species distance":
        assert study.species_distances is not None
        table, species = study.species_distances.to_numpy(), study.species_distances.columns
        rows, columns = (species.get_indexer(one["species"]) for one in (study.focal, study.plants))
        return lambda focal, neighbor: table[rows[focal], columns[neighbor]]
    theirs = study.plants[weighting.column].to_numpy()
    if weighting.by == "trait":
        return lambda focal, neighbor: theirs[neighbor] - weighting.mean + 0 * focal
    own = study.focal[weighting.column].to_numpy()
    signed = np.positive if weighting.by == "difference" else np.abs
    return lambda focal, neighbor: signed(theirs[neighbor] - own[focal])


def class_weights(study: Study) -> list[OfPairs]:
    kind = kind_of(study)

    def member(number: int) -> OfPairs:
        is_total = study.classes[:2] == WITH_TOTAL and number == 1
        return lambda focal, neighbor: ((kind(focal, neighbor) == number) | is_total).astype(float)

    weighted = (_weighting(study, one) for one in study.weightings)
    return [*map(member, range(len(study.kinds))), *weighted]


def typical_weights(study: Study, kind: int) -> np.ndarray:
    """Of an average neighbor of this kind, in the shape (focal row, class)."""
    weights = np.zeros((len(study.focal), len(study.classes)))
    weights[:, [kind, 1] if study.classes[:2] == WITH_TOTAL else kind] = 1
    plants, kinds = np.arange(len(study.plants)), kind_of(study)
    for number, weighting in enumerate(study.weightings, start=len(study.kinds)):
        weigh = _weighting(study, weighting)
        for row in np.arange(len(study.focal))[:, None]:
            of_kind = plants[kinds(row, plants) == kind]
            weights[row, number] = weigh(row, of_kind).sum() / max(len(of_kind), 1)
    return weights


def total_crowding(study: Study, crowding: np.ndarray) -> np.ndarray:
    """Every neighbor once, from an array whose last axis is the class."""
    return crowding[..., int(study.classes[:2] == WITH_TOTAL) : len(study.kinds)].sum(axis=-1)


def pair_weights(study: Study) -> Callable[[Pairs], np.ndarray | float]:
    """In the class that each pair is listed under."""
    weighted = [_weighting(study, one) for one in study.weightings]

    def weights(pairs: Pairs) -> np.ndarray:
        found = np.ones(len(pairs.focal))
        for number, weigh in enumerate(weighted, start=len(study.kinds)):
            chosen = pairs.neighbor_class == number
            found[chosen] = weigh(pairs.focal[chosen], pairs.neighbor[chosen])
        return found

    return weights if weighted else lambda _: 1.0


def in_every_class(study: Study, pairs: Pairs) -> Pairs:
    """Pairs that are listed under their kind, and again under each class that overlaps it."""
    again = [(number, pairs) for number in range(len(study.kinds), len(study.classes))]
    if study.classes[:2] == WITH_TOTAL:
        again.append((1, pairs.take(pairs.neighbor_class == 0)))
    listed = [
        some._replace(neighbor_class=np.full_like(some.neighbor_class, number))
        for number, some in again
    ]
    return Pairs(*map(np.concatenate, zip(pairs, *listed, strict=True))) if listed else pairs
