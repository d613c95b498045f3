"""Joins, coordinates and ground that would be misread."""

import re

import numpy as np
import pandas as pd
import pytest

from field_maps import changed, stand, tidied
from misreadings import (
    AUTO,
    FIRST,
    GROWTH,
    LARGE,
    SURVIVAL,
    YEARS,
    after,
    assert_true_growth,
    censuses,
    offered,
    refusal,
)
from neighborwood.config.model import ModelSettings
from neighborwood.neighbors.segments import segments_of
from stands import bound_to


@pytest.mark.parametrize(
    "column", [{"year": 2010}, {"year": 2000}, {"year": 1999, "status": "dead"}]
)
def test_a_map_with_its_own_year_serves_every_census(tmp_path, column):
    table = censuses(2000, 2005, 2010).drop(columns=["x", "y"])
    places = FIRST[["id", "x", "y"]].assign(**column)
    assert_true_growth(tidied(tmp_path, plants=table, coordinates=places, **YEARS, **GROWTH)[0], 2)
    files = [one.drop(columns=["x", "y"]) for one in (FIRST, after(5))]
    assert_true_growth(
        tidied(tmp_path, plants=files, coordinates=places, interval=5, **YEARS | GROWTH)[0]
    )


def test_joins_that_lose_rows_stop_the_run(tmp_path):
    keys = {"plants": LARGE.drop(columns=["x", "y"]), "coordinates": LARGE[["id", "x", "y"]][200:]}
    message = refusal(tmp_path, **keys)
    assert "column 'id', row 2 (and 199 more)" in message
    assert len(tidied(tmp_path, **keys, **offered(message, "accept"))[0].focal) == 1000
    traits = pd.DataFrame({"species": ["ash", "oak"], "wood": [1, 2]})
    assert "'elm' is not in" in refusal(tmp_path, plants=LARGE, species_table=traits)
    files = [one.drop(columns=["x", "y"]) for one in (FIRST, after(5)[20:])]
    survivors = FIRST[["id", "x", "y"]][15:]
    assert "75% of the stems that died" in refusal(
        tmp_path, plants=files, coordinates=survivors, interval=5, **SURVIVAL
    )


def in_quadrats(name, width=20):
    code = (LARGE.x // width * 100 + LARGE.y // width).astype(int)
    return LARGE.assign(**{name: code}, x=LARGE.x % width, y=LARGE.y % width)


@pytest.mark.parametrize(
    "plants",
    [
        in_quadrats("quadrat"),
        in_quadrats("Feld"),
        in_quadrats("unit", 50).sort_values("unit"),
        pd.concat(in_quadrats("cell").assign(plot=name) for name in "ab"),
        pd.concat(stand(200, 80, seed, area=f"a{seed}") for seed in range(2)).sample(
            frac=1, random_state=1
        ),
    ],
)
def test_maps_laid_over_each_other_under_any_name(tmp_path, plants):
    assert "cover the same coordinates" in refusal(tmp_path, plants=plants, **AUTO)


def test_quadrats_and_polar_coordinates_give_the_map(tmp_path):
    local = in_quadrats("quadrat").assign(qx=LARGE.x // 20 * 20, qy=LARGE.y // 20 * 20)
    east, north = LARGE.x - 50, LARGE.y - 50
    polar = LARGE.drop(columns=["x", "y"]).assign(
        az=np.arctan2(east, north) / np.pi * 200 % 400, distance=np.hypot(east, north)
    )
    for plants, keys, shift in (
        (local, offered(refusal(tmp_path, plants=local), "origin"), 0),
        (local, {"origin": {"x": "qx", "y": "qy"}}, 0),
        (polar, {"polar": {"azimuth": "az", "full_circle": 400}}, 50),
    ):
        study, _ = tidied(tmp_path, plants=plants, **keys | AUTO)
        np.testing.assert_allclose(study.plants[["x", "y"]] + shift, LARGE[["x", "y"]], atol=1e-6)


def test_files_that_are_species_or_plots(tmp_path):
    keys = YEARS | GROWTH
    named = [
        censuses(2001, 2002).assign(species=name, x=lambda t, k=k: t.x + k)
        for k, name in enumerate("ab")
    ]
    study, _ = tidied(tmp_path, plants=named, **keys)
    assert_true_growth(study, 2)
    assert study.plants["stand"].nunique() == 1
    nameless = [one.drop(columns="species") for one in named]
    assert "add files: species" in refusal(tmp_path, plants=nameless, **keys)
    assert set(tidied(tmp_path, plants=nameless, files="species", **keys)[0].plants["species"]) == {
        "plants1",
        "plants2",
    }
    assert (
        tidied(tmp_path, plants=nameless, files="plots", **keys)[0].plants["stand"].nunique() == 2
    )
    wide = [FIRST.assign(later=after(5)["size"], plot=name) for name in "ab"]
    assert_true_growth(
        tidied(tmp_path, plants=wide, columns={"size": ["size", "later"]}, interval=5, **GROWTH)[0],
        2,
    )
    assert "on other spots" in refusal(tmp_path, plants=[stand(seed=1), stand(seed=2)])


@pytest.mark.parametrize("cells", [{"x": 0, "y": 0}, {"x": 7472.5}, {"y": 4308350}])
@pytest.mark.parametrize("boundary", ["auto", "none"])
def test_a_stray_coordinate_is_named(tmp_path, cells, boundary):
    plants = changed(LARGE.eval("x = x + 747000\ny = y + 4308000"), 7, **cells)
    assert re.search("row 9: .* lies far from", refusal(tmp_path, plants=plants, boundary=boundary))


@pytest.mark.parametrize(
    "is_unmapped",
    [
        "35 < x < 65 and 40 < y < 65",
        "20 < x < 80 and 45 < y < 60",
        "(x - 50) ** 2 + (y - 50) ** 2 < 650",
    ],
)
def test_a_hole_is_offered_an_outline_that_works(tmp_path, is_unmapped):
    plants, hole = LARGE.query(f"not ({is_unmapped})"), LARGE.query(is_unmapped)
    message = refusal(tmp_path, plants=plants, **AUTO)
    study, _ = tidied(tmp_path, plants=plants, **offered(message, "boundary"))
    gaps = np.hypot(
        *(np.subtract.outer(study.focal[a].to_numpy(), hole[a].to_numpy()) for a in "xy")
    )
    assert gaps.min() > 3 and len(study.focal) > 500


@pytest.mark.parametrize("x", [[0, 1000], [-15, 115], [0, 130]])
def test_a_boundary_wider_than_the_plants(tmp_path, x):
    assert "lies beyond all plants" in refusal(
        tmp_path, plants=LARGE, boundary={"x": x, "y": [0, 100]}
    )


@pytest.mark.parametrize(
    "boundary",
    ["auto", {"x": [0, 100], "y": [0, 100], "holes": [[[30, 30], [30, 60], [60, 60], [60, 30]]]}],
)
def test_allowing_for_edges_gives_them_the_crowding_of_the_inside(tmp_path, boundary):
    x, y = np.indices((50, 50)).reshape(2, -1) * 2 + 1.0
    plants = pd.DataFrame({"x": x, "y": y, "size": 3, "growth": np.sin(x * y)})
    plants = plants if boundary == "auto" else plants.query("not (30 < x < 60 and 30 < y < 60)")
    stated = {"x": [0, 100], "y": [0, 100]} if boundary == "auto" else boundary
    study, _ = tidied(tmp_path, plants=plants, boundary=stated, edges="allow", radius=9)
    bound = bound_to(study, ModelSettings(family="normal", radius=9))
    crowding = bound.exact_crowding(segments_of(study, 9), {"decay": np.array([0.25])})
    assert len(study.focal) == len(plants) and np.ptp(crowding) < 0.05 * crowding.mean()


@pytest.mark.parametrize("is_inner", ["(x - 15) ** 2 + (y - 15) ** 2 < 30", "x < 12 and y < 12"])
def test_nested_thresholds_are_offered_a_common_one(tmp_path, is_inner):
    plants = pd.concat(stand(60, 30, seed, plot=seed) for seed in range(30)).query(
        f"size >= 12 or ({is_inner})"
    )
    common = offered(refusal(tmp_path, plants=plants), "neighbors")
    assert common["neighbors"]["size"]["min"] == pytest.approx(12, abs=0.3)
    assert tidied(tmp_path, plants=plants, **common)[0].description.remarks == []


def test_species_that_lack_saplings_in_places_are_no_nested_design(tmp_path):
    plants = pd.concat(stand(60, 30, seed, plot=seed) for seed in range(30))
    is_oak = plants.eval("size >= 12 or (x < 12 and y < 12)")
    plants = plants.assign(species=np.where(is_oak, "oak", "ash"))
    assert "as in nested plots" in refusal(tmp_path, plants=plants[is_oak])
    study, _ = tidied(tmp_path, plants=plants, neighbors={"species": ["oak"]})
    assert len(study.focal) == len(plants)


def test_the_last_census_supplies_no_threshold(tmp_path):
    later = after(5).query("size > 12")
    assert (
        tidied(tmp_path, plants=[FIRST, later], interval=5, **GROWTH)[0].description.remarks == []
    )
