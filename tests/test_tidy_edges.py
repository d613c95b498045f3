"""Boundaries, and plants that share a spot."""

import re

import numpy as np
import pandas as pd
import pytest
import shapely
import yaml
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from field_maps import pairs_of, stand, tidied
from neighborwood.base.errors import InputError
from neighborwood.tidy.outlines import concave_outline, hull_of

PLANTS = stand(400)
X, Y = PLANTS["x"], PLANTS["y"]
SQUARE = {"x": [0, 40], "y": [0, 40]}


def hull_depth(plants):
    sides = ConvexHull(plants[["x", "y"]]).equations
    return -(plants[["x", "y"]].to_numpy() @ sides[:, :2].T + sides[:, 2]).max(axis=1)


@pytest.mark.parametrize(
    ("boundary", "depth"),
    [
        ("auto", hull_depth(PLANTS)),
        (SQUARE, np.min([X, 40 - X, Y, 40 - Y], axis=0)),
        ({"center": [20, 20], "radius": 18}, 18 - np.hypot(X - 20, Y - 20)),
        ({"polygon": [[0, 0], [40, 0], [0, 40]]}, np.min([X, Y, (40 - X - Y) / 2**0.5], axis=0)),
    ],
)
def test_the_largest_radius_decides_who_is_focal(tmp_path, boundary, depth):
    study, _ = tidied(tmp_path, plants=PLANTS, boundary=boundary, radius=[6, 3])
    assert study.focal["x"].tolist() == X[depth >= 6].tolist()
    assert len(study.plants) == len(PLANTS)


def test_each_plot_has_its_own_boundary(tmp_path):
    small = stand(200, 25, seed=1, plot="small")
    plants = pd.concat([PLANTS.assign(plot="large"), small])
    study, _ = tidied(tmp_path, plants=plants, boundary={"plots": {"large": SQUARE}})
    inner = X.between(5, 35) & Y.between(5, 35)
    assert study.focal["x"].tolist() == [*X[inner], *small["x"][hull_depth(small) >= 5]]
    with pytest.raises(InputError, match="Did you mean 'large'"):
        tidied(tmp_path, plants=plants, boundary={"plots": {"larg": SQUARE}})


def test_a_census_before_the_plot_was_enlarged_keeps_its_own_edge(tmp_path):
    half = PLANTS[X < 20]
    plants = pd.concat(
        [half.assign(census=1), PLANTS.eval("growth = growth + x / 100").assign(census=2)]
    )
    study, _ = tidied(tmp_path, plants=plants, boundary="auto")
    first = study.focal[study.focal["stand"] == 0]
    assert first["x"].tolist() == half["x"][hull_depth(half) >= 5].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_order_origin_and_unit_of_the_map_change_nothing(tmp_path, seed):
    plants = stand(150, seed=seed)
    study, _ = tidied(tmp_path, plants=plants, boundary="auto")
    moved = plants.sample(frac=1, random_state=seed).eval("x = 100 * x + 4e7\ny = 100 * y + 5e8")
    other, _ = tidied(tmp_path, plants=moved, boundary="auto", radius=500)
    assert sorted(other.focal["response"]) == sorted(study.focal["response"])
    assert other.least_distance == pytest.approx(100 * study.least_distance)


def test_too_wide_a_radius_is_told_one_that_works(tmp_path):
    keys = {"plants": PLANTS, "boundary": "auto", "min_focal": 50}
    with pytest.raises(InputError, match="A radius of") as refusal:
        tidied(tmp_path, radius=19, **keys)
    offered = float(re.search(r"A radius of ([\d.]+)", str(refusal.value))[1])
    assert len(tidied(tmp_path, radius=offered, **keys)[0].focal) >= 50
    with pytest.raises(InputError):
        tidied(tmp_path, radius=offered + 1, **keys)


def test_a_concave_plot_is_offered_an_outline_that_works(tmp_path):
    plants = stand(1500, 60).query("x < 30 or y < 30")
    with pytest.raises(InputError, match="empty ground along its edge") as refusal:
        tidied(tmp_path, plants=plants, boundary="auto")
    offered = yaml.safe_load(re.search(r"boundary: (\{.*\})", str(refusal.value))[1])
    study, _ = tidied(tmp_path, plants=plants, boundary=offered)
    unmapped = shapely.box(30, 30, 60, 60)
    assert shapely.distance(shapely.points(study.focal[["x", "y"]]), unmapped).min() > 2.5
    assert len(study.focal) > 450
    assert len(tidied(tmp_path, plants=plants, boundary="hull")[0].focal) > len(study.focal)


def test_plots_without_a_plot_column_are_noticed(tmp_path):
    plants = pd.concat([PLANTS, PLANTS.eval("x = x + 200")]).drop(columns="id")
    with pytest.raises(InputError, match="2 patches"):
        tidied(tmp_path, plants=plants, boundary="auto")


@pytest.mark.parametrize("n", [50, 300, 6000])
def test_evenly_filled_plots_are_not_called_concave(n):
    rng = np.random.default_rng(n)
    for sides in [(1, 1), (4, 1), (10, 1)] * 4:
        points = rng.uniform(0, sides, (n, 2))
        assert concave_outline(points, hull_of(points)) is None


def test_the_rows_of_a_plantation_are_not_called_concave():
    points = np.array([(8.0 * row, 0.5 * k) for row in range(6) for k in range(50)])
    assert concave_outline(points, hull_of(points)) is None


def with_sprouts(plants, n=40):
    sprouts = plants.head(n).assign(id=lambda rows: rows["id"] + "b", size=6.0)
    return pd.concat([plants, sprouts]).assign(tree=lambda rows: rows["id"].str.rstrip("b"))


def test_stems_of_one_species_on_one_spot_raise_the_question(tmp_path):
    plants = with_sprouts(PLANTS)
    with pytest.raises(InputError, match=r"row 402 .* 100% of cases.*individual"):
        tidied(tmp_path, plants=plants)

    def at_zero(**keys):
        return (pairs_of(tidied(tmp_path, **keys)[0], 1)["distance"] == 0).sum()

    assert at_zero(plants=plants, columns={"individual": "tree"}) == 0
    assert at_zero(plants=plants, shared_coordinates="separate_plants") == 80
    by_chance = plants.assign(species=stand(440, seed=5)["species"].to_numpy())
    assert at_zero(plants=by_chance) == 80


def test_rounded_coordinates_in_patches_of_one_species_raise_no_question(tmp_path):
    plants = PLANTS.round({"x": 0, "y": 0}).assign(species=np.where(X < 20, "ash", "oak"))
    study, _ = tidied(tmp_path, plants=plants)
    assert "same spot" in study.description.remarks[0]


def test_pairs_below_the_least_distance_are_counted(tmp_path):
    plants = with_sprouts(PLANTS)
    keys = {"plants": plants, "columns": {"individual": "tree"}, "least_distance": 0.7}
    _, audit = tidied(tmp_path, kernel=["flat", "power"], **keys)
    near = cdist(plants[["x", "y"]], plants[["x", "y"]]) < 0.7
    others = plants["tree"].to_numpy()[:, None] != plants["tree"].to_numpy()
    assert audit.loc[audit["role"] == "altered", "count"].sum() == (near & others).sum() > 0
    assert "altered" not in set(tidied(tmp_path, **keys)[1]["role"])
