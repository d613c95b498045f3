"""Traps among mapped plants, and sites with measured distances."""

import numpy as np
import pandas as pd
import pytest

from field_maps import changed, pairs_of, stand, tidied, verdicts
from neighborwood.base.errors import InputError

COUNTS = {"response": "seeds", "family": "poisson"}
TRAPS = pd.DataFrame(
    {
        "site": list("abcde"),
        "x": [1, 10, 20, 30, 60],
        "y": 20,
        "seeds": [3, 0, 5, 0, 1],
        "area": 0.5,
        "days": [10, 20, 30, 0, 10],
    }
)
SITES = TRAPS.drop(columns=["x", "y"])
PAIRS = pd.DataFrame(
    {"site": list("caacd"), "distance": [2, 0, 4, 0.5, 1], "size": [1, 2, 3, 4, 5]}
)


def test_exposure_is_a_product_and_zero_goes_to_the_audit(tmp_path):
    keys = {"plants": stand(), "sites": TRAPS, **COUNTS}
    study, audit = tidied(tmp_path, exposure=["area", "days", 2], **keys)
    assert study.focal["exposure"].tolist() == [10, 20, 30, 10]
    assert verdicts(audit, "sites")["d"] == "left_out: zero exposure"
    assert set(verdicts(audit, "plants").values()) == {"neighbor_only"}


def test_sites_near_the_edge_of_the_map(tmp_path):
    keys = {"plants": stand(), "sites": TRAPS, **COUNTS}
    with pytest.raises(InputError, match=r"row 2 \(and 1 more\).*edges: allow"):
        tidied(tmp_path, boundary="auto", **keys)
    assert tidied(tmp_path, boundary="hull", **keys)[0].focal["x"].tolist() == [10, 20, 30]
    assert len(tidied(tmp_path, boundary="auto", edges="allow", **keys)[0].focal) == 5
    study, audit = tidied(tmp_path, boundary={"x": [0, 40], "y": [0, 40]}, **keys)
    assert study.focal["x"].tolist() == [10, 20, 30]
    assert verdicts(audit, "sites")["e"] == "left_out: outside the boundary"


def test_sites_in_another_unit_are_pointed_out(tmp_path):
    assert not tidied(tmp_path, plants=stand(), sites=TRAPS, **COUNTS)[0].description.remarks
    study, _ = tidied(tmp_path, plants=stand(), sites=TRAPS.eval("x = 100 * x"), **COUNTS)
    assert "one unit" in study.description.remarks[0]


def test_traps_see_the_plants_of_their_own_plot_and_census(tmp_path):
    visits = [("n", 1), ("n", 2), ("s", 1)]
    plants = pd.concat(
        stand(60, plot=plot, census=year, size=k + 1) for k, (plot, year) in enumerate(visits)
    )
    traps = pd.concat(
        SITES.assign(plot=plot, census=year, seeds=k + 1) for k, (plot, year) in enumerate(visits)
    )
    places = pd.concat(TRAPS[["site", "x", "y"]].assign(plot=plot) for plot in "sn")
    study, _ = tidied(tmp_path, plants=plants, sites=traps[::-1], site_coordinates=places, **COUNTS)
    pairs = pairs_of(study, 10)
    own = study.focal["response"][pairs["focal"]].to_numpy()
    assert set(own) == {1, 2, 3}
    assert (own == study.plants["size"][pairs["neighbor"]]).all()
    assert study.groups["site"].nunique() == 10


def test_one_map_serves_every_year_and_seeds_come_from_their_own_species(tmp_path):
    plants = stand()
    traps = pd.concat(TRAPS.assign(census=k, species=name) for k, name in enumerate(["ash", "oak"]))
    study, audit = tidied(tmp_path, plants=plants, sites=traps, conspecific_only=True, **COUNTS)
    pairs = pairs_of(study, 100)
    assert len(pairs) == 5 * plants["species"].isin(["ash", "oak"]).sum()
    sources = study.plants["species"][pairs["neighbor"]].to_numpy()
    assert (study.focal["species"][pairs["focal"]] == sources).all()
    assert (audit["role"] == "left_out").sum() == (plants["species"] == "elm").sum()


def measured(study):
    pairs = study.measured
    sizes = study.plants["size"][pairs["neighbor"]]
    return sorted(zip(pairs["focal"], pairs["distance"], sizes, strict=True))


def test_measured_pairs_with_sizes_in_either_table(tmp_path):
    keys = {"sites": SITES, "exposure": "days", "kernel": "power", **COUNTS}
    study, audit = tidied(tmp_path, pairs=PAIRS, **keys)
    assert len(study.focal) == 4
    assert measured(study) == [(0, 0, 2), (0, 4, 3), (2, 0.5, 4), (2, 2, 1)]
    assert study.least_distance == 0.5
    assert audit.loc[audit["role"] == "altered", ["id", "count"]].to_numpy().tolist() == [["a", 1]]

    named = PAIRS.assign(id=list("vwxyz"))
    apart, _ = tidied(
        tmp_path, pairs=named.drop(columns="size"), plants=named[["id", "size"]], **keys
    )
    assert measured(apart) == measured(study)
    sizeless, _ = tidied(tmp_path, pairs=PAIRS.drop(columns="size"), size_exponent="none", **keys)
    assert "size" not in sizeless.plants


def test_rows_of_one_site_share_its_pairs_and_one_group(tmp_path):
    sites = pd.concat([SITES.assign(sown=5), SITES.assign(sown=15)]).eval("bed = site")
    keys = {"sites": sites, "pairs": PAIRS, "response": "seeds", "family": "binomial"}
    study, _ = tidied(tmp_path, trials="sown", groups="bed", **keys)
    assert list(study.groups) == ["bed"]
    assert np.bincount(study.measured["focal"]).tolist() == [2, 0, 2, 1, 0, 2, 0, 2, 1]
    assert list(tidied(tmp_path, trials="sown", **keys)[0].groups) == ["site"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"pairs": changed(PAIRS, 1, site="z")}, r"pairs.csv, column 'site', row 3: 'z' is not in"),
        ({"pairs": changed(PAIRS, 2, distance=-1)}, "row 4: '-1' is a negative distance"),
        ({"pairs": PAIRS.assign(id=1)}, r"row 4 .* duplicate id"),
        ({"pairs": PAIRS, "sites": changed(SITES, 0, seeds=1.5)}, "row 2: '1.5' is not a count"),
        ({"pairs": PAIRS, "family": "binomial", "trials": 4}, "row 4: '5' is more successes"),
        ({"pairs": PAIRS, "family": "binomial"}, "needs `trials`"),
        ({"plants": stand(plot=["n", "s"] * 60)}, "sites.csv: no plot column"),
        ({"plants": stand(census=1), "sites": TRAPS.assign(census=2)}, "'2' is no census of"),
        ({"plants": stand(), "sites": changed(TRAPS, 3, site="a")}, "row 5: 'a' is a duplicate id"),
    ],
)
def test_refusals(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        tidied(tmp_path, **({"sites": TRAPS} | COUNTS | keys))
