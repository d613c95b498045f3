"""Seed traps: kernels against quadrature, the unmapped ground, and a study from files to report."""

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy import integrate

from benchmarks.seed_traps import ENTRY, trap_study
from field_maps import tidied, verdicts
from neighborwood.base.errors import InputError
from neighborwood.config.model import ModelSettings
from neighborwood.model.kernels import KERNELS
from neighborwood.neighbors.ground import share_inside
from neighborwood.neighbors.segments import segments_of
from project import Project
from stands import bound_to

L_SHAPE = [[0, 0], [60, 0], [60, 30], [30, 30], [30, 60], [0, 60], [0, 0]]
RAIN = {"response": "seeds", "family": "poisson", "kernel": "2dt", "radius": 20, "boundary": "auto"}


@pytest.mark.parametrize(
    ("name", "decay", "shape"),
    [
        *[("gaussian", 0.05, 1), ("exponential", 0.4, 1), ("2dt", 9, 1.3), ("lognormal", 3, 0.8)],
        *[("exponential_power", 4, 0.5), ("exponential_power", 4, 2.5)],
    ],
)
def test_distances_equal_their_integrals(name, decay, shape):
    kernel = KERNELS[name]
    travel = kernel.travel(np.array([decay]), np.array([shape]))

    def within(end, power=1):
        return integrate.quad(
            lambda d: 2 * np.pi * d**power * kernel.weight(d, decay, shape), 0, end
        )[0]

    total = within(np.inf)
    assert total == pytest.approx(1 if kernel.shape_prior else travel.area[0], rel=1e-5)
    assert travel.mean[0] == pytest.approx(within(np.inf, 2) / total, rel=1e-5)
    for share in (0.5, 0.95):
        distance = travel.quantile(share)[0]
        assert within(distance) / total == pytest.approx(share, rel=1e-5)
        assert travel.beyond(distance)[0] == pytest.approx(1 - share)


def test_a_fat_tail_has_no_mean():
    mean = KERNELS["2dt"].travel(np.full(3, 9.0), np.array([0.3, 0.5, 0.6])).mean
    assert list(np.isinf(mean)) == [True, True, False]


@pytest.mark.parametrize("turn", [1, -1])
def test_share_of_a_circle_inside_a_concave_plot(turn):
    places = np.vstack([np.random.default_rng(1).uniform(-10, 70, (30, 2)), [[0, 10], [30, 30]]])
    radii, angles = np.array([0.5, 7, 25, 50, 200]), np.linspace(0, 2 * np.pi, 3000) + 0.1
    circles = places[:, None, None] + radii[:, None, None] * np.c_[np.cos(angles), np.sin(angles)]
    counted = shapely.contains_xy(shapely.Polygon(L_SHAPE), *np.moveaxis(circles, -1, 0)).mean(
        axis=2
    )
    found = share_inside(np.array(L_SHAPE[::turn], float), places, radii)
    np.testing.assert_allclose(found, counted, atol=0.003)


def orchard():
    """A tree in every square meter of the L, and traps from its middle to its corners."""
    x, y = np.indices((60, 60)).reshape(2, -1) + 0.5
    trees = pd.DataFrame({"x": x, "y": y, "size": 1.0})[(x < 30) | (y < 30)]
    places = np.random.default_rng(2).uniform(0, 30, (24, 2)) * [2, 1]
    return trees, pd.DataFrame(places, columns=["x", "y"]).assign(seeds=np.arange(24))


@pytest.mark.parametrize(("kernel", "decay"), [("2dt", 100), ("exponential_power", 15)])
def test_an_even_forest_rains_evenly_up_to_the_edge_and_whatever_the_tail(tmp_path, kernel, decay):
    trees, traps = orchard()
    keys = RAIN | {"kernel": kernel, "boundary": {"polygon": L_SHAPE}}
    study, _ = tidied(tmp_path, plants=trees, sites=traps, **keys)
    assert len(study.focal) == len(traps)
    bound = bound_to(study, ModelSettings(family="poisson", kernel=kernel, radius=20))
    point = {
        "decay": np.full(2, decay),
        "shape": np.full(2, 0.7),
        "unmapped_density": np.r_[1, 1e-9],
    }
    even, bare = bound.exact_crowding(segments_of(study, 20), point)[..., 0]
    np.testing.assert_allclose(even, 1, atol=0.02)
    assert bare.min() < 0.5


def test_the_hull_of_a_few_sources_is_enlarged_to_the_ground_that_was_searched(tmp_path):
    rng, areas = np.random.default_rng(3), []
    for _ in range(12):
        trees, traps = (
            pd.DataFrame(rng.uniform(0, 100, (20, 2)), columns=["x", "y"]) for _ in "ab"
        )
        study, _ = tidied(
            tmp_path, plants=trees.assign(size=9), sites=traps.assign(seeds=range(20)), **RAIN
        )
        areas.append(shapely.Polygon(study.mapped_areas["all"]).area)
    assert np.mean(areas) == pytest.approx(100**2, rel=0.07)


@pytest.mark.parametrize(
    "keys", [{"boundary": "none"}, {"structure": "stated"}, {"link": "log", "boundary": "hull"}]
)
def test_ground_is_left_out_on_request(tmp_path, keys):
    trees, traps = orchard()
    assert not tidied(tmp_path, plants=trees, sites=traps, **RAIN | keys)[0].mapped_areas


def sources():
    trees = pd.DataFrame(
        {"id": list("abcdef"), "x": [1, 9, 20, 28, 5, 25], "y": [2, 25, 9, 27, 14, 1]}
    )
    return trees.assign(
        size=[10, 10, 20, 30, 40, 50],
        fruits=["no", "Yes", None, "yes", "yes", None],
        light=[9, 1, 2, None, 3, 6],
        crown=["low", "low", "high", "low", "low", "high"],
    )


def test_statuses_and_covariates_of_the_sources(tmp_path):
    keys = RAIN | {"mature": "fruits", "fecundity_covariates": ["light", "crown"]}
    study, audit = tidied(tmp_path, plants=sources(), sites=orchard()[1], **keys)
    assert verdicts(audit, "plants")["a"] == "left_out: immature"
    assert [(round(size), *counts) for size, *counts in study.statuses] == [
        (10, 1, 2),
        (30, 1, 1),
        (40, 1, 1),
    ]
    assert list(study.plants["seen_mature"]) == [1, 0, 1, 1, 0]
    assert list(study.plants["source light"]) == [-2, -1, 0, 0, 3]
    assert list(study.plants["source crown=high"]) == [-0.4, 0.6, -0.4, -0.4, 0.6]
    assert list(audit.query("role == 'altered'")["id"]) == ["d"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mature": "crown"}, "column 'crown', row 2.*is not 0 or 1"),
        ({"fecundity_covariates": "log(size)"}, "follows size already"),
        ({"fecundity_covariates": "ligth"}, "Did you mean 'light'"),
        ({"mature": "fruits", "kernel": "exponential"}, "`mature` is for seed rain"),
    ],
)
def test_refusals(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        tidied(tmp_path, plants=sources(), sites=orchard()[1], **RAIN | keys)


def test_from_files_to_report(tmp_path):
    rng = np.random.default_rng(4)
    trees, counts, truth = trap_study(rng, trees=2000, traps=200, years=4, side=400.0)
    trees["fruits"] = trees["fruits"].where(rng.random(len(trees)) < 0.7)
    project = Project(tmp_path)
    trees.to_csv(tmp_path / "trees.csv", index=False)
    trees[::2].drop(columns="fruits").to_csv(tmp_path / "thinned.csv", index=False)
    counts.to_csv(tmp_path / "traps.csv", index=False)
    entry = ENTRY | {"plants": "trees.csv", "sites": "traps.csv", "mature": "fruits", "shape": 1.5}
    entry |= {"sampling": {"draws": 500}, "predict": {"thinned": "thinned.csv"}}
    project.configure({"oaks": entry})
    project.run("oaks", cores=2)

    table = project.table("oaks/dispersal.csv").set_index("quantity")
    median, fecundity = table.loc["median_distance"], table.loc["fecundity"].iloc[3]
    for row, true in (
        (median, truth["median"]),
        (fecundity, truth["fecundity"](fecundity["size"])),
    ):
        assert true / 2.5 < row["q2.5"] < true < row["q97.5"] < 2.5 * true
    np.testing.assert_allclose(table.loc["crop", "q50"], truth["crops"], rtol=0.3)
    assert list(table.loc["crop", "level"]) == [2001, 2002, 2003, 2004]
    assert "shape" not in set(project.table("oaks/summary.csv")["parameter"])
    change = project.table("oaks/predictions/thinned/change.csv").iloc[0]
    assert change["in_both_maps"] == len(counts)
    assert 0.3 < -change["change_median"] / change["mean_before"] < 0.7
    page = (project.results / "oaks/report.html").read_text()
    for said in ("median dispersal distance", "has a fecundity of", "Is the radius large enough?"):
        assert said in page
