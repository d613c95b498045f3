"""The pair search and the segment vectors, against brute force."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from naive_neighborhood import neighbor_masks
from neighborwood.base.errors import InputError
from neighborwood.base.study import CONSPECIFIC_CLASSES, ONE_CLASS, Study
from neighborwood.neighbors import search
from neighborwood.neighbors.files import read_segments, write_pairs, write_segments
from neighborwood.neighbors.segments import segments_of
from stands import stand


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10_000),
    stems=st.integers(1, 80),
    radius=st.sampled_from([0.5, 2.0, 5.0, 40.0]),
    classes=st.sampled_from([ONE_CLASS, CONSPECIFIC_CLASSES, ("oak", "ash", "elm")]),
    larger_only=st.booleans(),
    chunk=st.sampled_from([7, 60_000]),
)
def test_search_equals_brute_force(seed, stems, radius, classes, larger_only, chunk):
    rng = np.random.default_rng(seed)
    study = stand(rng, stems, 10, classes=classes, larger_only=larger_only)
    # On a grid, plants share places and lie exactly at the radius.
    plants = study.plants.round({"x": 0, "y": 0}).assign(
        stand=rng.integers(3, size=stems), individual=rng.integers(stems, size=stems)
    )
    if len(classes) == 3:
        plants["neighbor_class"] = plants["species"]
    study = replace(study, plants=plants, focal=plants[::2].reset_index(drop=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "CHUNK_PAIRS", chunk)
        segments = segments_of(study, radius)
    distance, masks = neighbor_masks(study, radius)
    values = segments.values()
    for (row, number), count in np.ndenumerate(segments.counts):
        first = segments.positions[row, number] - 1
        expected = np.flatnonzero(masks[number][row])
        assert values.neighbor[first : first + count].tolist() == expected.tolist()
        np.testing.assert_allclose(values.distance[first : first + count], distance[row, expected])


def test_segments_do_not_depend_on_the_search_radius(tmp_path):
    study = stand(np.random.default_rng(0), 200, classes=CONSPECIFIC_CLASSES)
    write_pairs(study, 9, tmp_path / "pairs.parquet")
    write_segments(study, tmp_path / "pairs.parquet", 3, tmp_path / "3")
    stored, direct = read_segments(tmp_path / "3"), segments_of(study, 3)
    np.testing.assert_array_equal(stored.counts, direct.counts)
    np.testing.assert_array_equal(stored.values(), direct.values())


def test_selected_segments_are_those_of_the_selected_study():
    study, rows = stand(np.random.default_rng(0), 100), np.arange(5, 100, 3)
    selected, direct = segments_of(study, 4).select(rows), segments_of(study.select(rows), 4)
    np.testing.assert_array_equal(selected.counts, direct.counts)
    np.testing.assert_array_equal(selected.values(), direct.values())


def test_measured_distances_with_empty_neighborhoods():
    measured = pd.DataFrame({"focal": [2, 1, 1], "neighbor": [2, 1, 0], "distance": [0, 9, 3.0]})
    sites, plants = pd.DataFrame({"response": [0] * 4}), pd.DataFrame({"size": [1, 2, 3]})
    segments = segments_of(Study(sites, plants, measured=measured), 5)
    assert segments.counts.ravel().tolist() == [0, 1, 1, 0]
    assert segments.positions.ravel().tolist() == [1, 1, 2, 3]
    assert segments.values().distance.tolist() == [3, 0]


def test_billions_of_pairs_are_refused_with_a_radius_that_works():
    study = stand(np.random.default_rng(0), 40_000, width=100)
    with pytest.raises(InputError, match=r"1\.6e\+09 pairs.*try .* or less"):
        next(search.find_pairs(study, 500))
