"""Filters, terms, levels, predictions, the data check and what is refused."""

import numpy as np
import pandas as pd
import pytest
import yaml

from field_maps import Entry, changed, entry, stand, tidied, verdicts
from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.config.files import Source
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.fit.preview import check_stem_map
from neighborwood.read.tables import read_table
from neighborwood.report.figures.plot_map import draw_plot_map
from neighborwood.tidy.build import build_study
from neighborwood.tidy.by_level import level_study
from neighborwood.tidy.guess import starter_entry
from neighborwood.tidy.prediction import study_for_prediction

PLANTS = stand(soil=["clay", "sand", "sand", "silt"] * 30, year=[1] * 60 + [2] * 60)


def test_filters_choose_focal_plants_and_neighbors_separately(tmp_path):
    focal = {"species": ["oak", "elm"], "size": {"min": 8}, "response": {"below": 1.2}, "year": 1.0}
    study, _ = tidied(tmp_path, plants=PLANTS, focal=focal, neighbors={"soil": {"not": "sand"}})
    expected = PLANTS.query("species != 'ash' and size >= 8 and growth < 1.2 and year == 1")
    assert study.focal["x"].tolist() == expected["x"].tolist()
    assert study.plants["x"].tolist() == PLANTS.query("soil != 'sand'")["x"].tolist()


def test_gaps_cost_a_plant_only_the_part_that_needs_them(tmp_path):
    plants = PLANTS
    for row, column in enumerate(["growth", "soil", "size", "x", "species"]):
        plants = changed(plants, row, **{column: None})
    study, audit = tidied(tmp_path, plants=plants, covariates="soil")
    assert list(verdicts(audit).values())[:5] == [
        "neighbor_only: no response",
        "neighbor_only: no value of the covariate soil",
        "left_out: no size",
        "left_out: no coordinates",
        "focal",
    ]
    assert (len(study.focal), len(study.plants)) == (116, 118)


def test_covariates_groups_and_classes(tmp_path):
    study, _ = tidied(
        tmp_path,
        plants=PLANTS.rename(columns={"size": "DBH", "species": "sp"}),
        columns={"size": "dbh", "species": "sp"},
        covariates=["log(dbh)", "soil", "categorical(year)"],
        groups=["soil:year"],
        neighbor_classes="conspecific",
        effect_varies_by="species",
    )
    expected = {
        "log(dbh)": np.log(PLANTS["size"]),
        "soil=clay": PLANTS["soil"] == "clay",
        "soil=silt": PLANTS["soil"] == "silt",
        "year=2": PLANTS["year"] == 2,
    }
    pd.testing.assert_frame_equal(study.covariates, pd.DataFrame(expected, dtype=float))
    assert study.groups.nunique().to_dict() == {"soil:year": 6, "sp": 3}
    assert study.focal["effect_group"].tolist() == PLANTS["species"].tolist()
    assert study.classes == ("conspecific", "heterospecific")
    study.save(tmp_path / "study")
    assert Study.load(tmp_path / "study").description == study.description

    by_soil, _ = tidied(tmp_path, plants=PLANTS, neighbor_classes="soil")
    assert by_soil.classes == ("clay", "sand", "silt")
    assert by_soil.plants["neighbor_class"].tolist() == PLANTS["soil"].tolist()


def test_keys_may_span_columns_and_a_response_may_be_called_status(tmp_path):
    plants = PLANTS.assign(tag=np.arange(120) // 2, stem=[1, 2] * 60, status=["yes", "No"] * 60)
    places = plants[["tag", "x", "y"]].iloc[::2]
    study, audit = tidied(
        tmp_path,
        plants=plants.drop(columns=["x", "y"]),
        coordinates=pd.concat([places, places.head(1).assign(tag=999)]),
        columns={"id": ["tag", "stem"], "individual": "tag"},
        response="status",
        family="bernoulli",
    )
    assert study.focal["x"].tolist() == places["x"].repeat(2).tolist()
    assert study.focal["response"].tolist() == [1, 0] * 60
    assert audit["reason"].iloc[-1] == "matches no row of the other files"


def test_levels_share_their_neighbors_and_small_ones_are_skipped(tmp_path):
    plants = PLANTS.assign(species=["ash"] * 60 + ["oak"] * 55 + ["yew"] * 5)
    keys = {"covariates": ["size", "year"], "neighbor_classes": "conspecific", "min_focal": 10}
    study, audit = tidied(tmp_path, plants=plants, by="species", **keys)
    assert study.split.fitted == {"ash": 60, "oak": 55}
    assert study.split.skipped == {"yew": 5}
    assert verdicts(audit)["t119"].startswith("neighbor_only: its level of species has fewer")
    oak = level_study(study, "oak")
    assert oak.covariates.to_dict("list") == {"size": plants["size"][60:115].tolist()}
    assert (len(oak.plants), list(oak.groups)) == (120, [])


def test_a_thinned_map_gets_the_fitted_terms(tmp_path):
    keys = {
        "plants": PLANTS.eval("later = size + growth"),
        "columns": {"size": ["size", "later"]},
        "response": {"derive": "growth"},
        "interval": 1,
        "focal": {"growth": {"max": 9}},
        "covariates": "soil",
        "groups": "year",
        "neighbor_classes": "conspecific",
    }
    fitted, _ = tidied(tmp_path, **keys)
    left = PLANTS.query("soil != 'clay'").drop(columns=["growth", "year"])
    left.to_csv(tmp_path / "thinned.csv", index=False)
    settings = TidySettings.of(entry(tmp_path, **keys))
    thinned, audit = study_for_prediction(settings, Source(path=f"{tmp_path}/thinned.csv"), fitted)
    pd.testing.assert_frame_equal(
        thinned.covariates, fitted.covariates.loc[left.index].reset_index(drop=True)
    )
    assert thinned.focal["id"].tolist() == left["id"].tolist()
    assert thinned.groups["species"].tolist() == left["species"].tolist()
    assert set(thinned.groups["year"]).isdisjoint(fitted.groups["year"])
    assert thinned.least_distance == fitted.least_distance
    assert len(audit) == len(thinned.plants) == 90


def test_tidying_does_not_depend_on_priors_or_smaller_radii(tmp_path):
    def settings(**keys):
        return TidySettings.of(entry(tmp_path, plants="a.csv", **keys))

    usual = settings(boundary="auto")
    assert usual == settings(boundary="auto", radius=[2, 5], priors={"decay": "normal(0, 1)"})
    assert usual != settings(boundary="auto", radius=[5, 6])
    assert settings(radius=5) == settings(radius=9)


def test_an_unnamed_plot_or_census_column_raises_the_question(tmp_path):
    sites = pd.concat(stand(seed=k, site=k) for k in range(2)).drop(columns="id")
    with pytest.raises(InputError, match=r"column 'site': .*\{plot: site\}"):
        tidied(tmp_path, plants=sites)
    for columns, n_stands in (({"plot": "site"}, 2), ({"plot": None}, 1)):
        assert (
            tidied(tmp_path, plants=sites, columns=columns)[0].focal["stand"].nunique() == n_stands
        )
    assert len(tidied(tmp_path, plants=sites.eval("x = x + 40 * site"))[0].focal) == 240

    years = pd.concat(stand(year=k) for k in range(2)).drop(columns=["id", "species"])
    with pytest.raises(InputError, match=r"column 'year': .*\{census: year\}"):
        tidied(tmp_path, plants=years)


def check_entry(given):
    return check_stem_map(build_study(TidySettings.of(given))[0], given)


def test_the_check_points_out_a_size_threshold_that_varies(tmp_path):
    def notes(plants):
        return [line for line in check_entry(entry(tmp_path, plants=plants)) if "Note" in line]

    full = stand(2000, 100)
    assert notes(full) == []
    with pytest.raises(InputError, match=r"varies across a plot.*min: 12"):
        notes(full.query("x < 25 or size >= 12"))
    (across,) = notes(full.query("x > 25 or y > 25 or size >= 12"))
    assert "varies across a plot" in across
    later = full.eval("growth = growth + x / 100").assign(census=2)
    (among,) = notes(pd.concat([full.query("size >= 10").assign(census=1), later]))
    assert f"among censuses, from {full['size'].min():g} to 10." in among


def test_a_guessed_entry_passes_the_check(tmp_path):
    names = {"x": "Easting", "y": "Northing", "size": "DBH (cm)", "species": "sp", "id": "Tag"}
    stand(400).rename(columns=names).to_csv(tmp_path / "my: map.csv", index=False)
    source = Source(path=str(tmp_path / "my: map.csv"))
    guessed = Entry(**yaml.safe_load(starter_entry([source], read_table(source))))
    columns = next(line for line in check_entry(guessed) if line.startswith("columns"))
    assert all(f"{role} = {name}" in columns for role, name in names.items())


def test_the_map_shows_each_plant_in_its_role(tmp_path):
    plants = pd.concat(stand(plot=name) for name in ("$a$", "=1+1"))
    study, audit = tidied(tmp_path, plants=plants, boundary={"x": [0, 40], "y": [0, 40]})
    draw_plot_map(study, tmp_path / "map.png")
    drawn = pd.read_csv(tmp_path / "map.csv")
    n_focal = (audit["role"] == "focal").sum()
    expected = {"focal": n_focal, "neighbor only": 240 - n_focal, "boundary": 10}
    assert drawn["role"].value_counts().to_dict() == expected
    assert set(drawn["plot"]) == {"$a$", "'=1+1"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"response": "grwoth"}, "no column 'grwoth'.* Did you mean 'growth'"),
        ({"columns": {"plot": "soils"}}, "no column 'soils'.* Did you mean 'soil'"),
        ({"groups": "soil:yaer"}, "Did you mean 'year'"),
        ({"focal": {"species": "oka"}}, "no row holds 'oka'.* Did you mean 'oak'"),
        ({"focal": {"size": {"min": 900}}}, r"0 focal rows remain.* on size \(min 900\) \(120\)"),
        ({"plants": PLANTS.drop(columns="size")}, "no size column.* `size_exponent`"),
        ({"plants": changed(PLANTS, 5, size="12?")}, r"column 'size', row 7: '12\?' is not a num"),
        ({"plants": changed(PLANTS, 5, size=-9)}, "column 'size', row 7: '-9' is a negative size"),
        ({"plants": changed(PLANTS, 5, id="t1")}, "column 'id', row 7: 't1' is a duplicate id"),
        ({"plants": changed(PLANTS, 5, year="one"), "covariates": "year"}, "row 7: 'one' is not"),
        (
            {"plants": changed(PLANTS, 5, year=0), "covariates": "log(year)"},
            "row 7: '0' has no log",
        ),
        (
            {"plants": changed(PLANTS, 5, growth=0), "family": "lognormal"},
            "row 7: '0' is not above",
        ),
        ({"plants": PLANTS.eval("x = x / 1e5 - 78\ny = y / 1e5 + 39")}, "looks like degrees"),
        ({"plants": PLANTS.eval("twice = 2 * size"), "covariates": ["size", "twice"]}, "twice is"),
        ({"priors": {"sigam": "exponential(1)"}}, "Did you mean 'sigma'"),
        ({"family": "bernoulli"}, "column 'growth', row 2 .* is not 0 or 1"),
        ({"exposure": "size"}, "`exposure` needs family poisson or negative_binomial"),
        ({"radius": [0.001, 5]}, "within the radius of 0.001. Plants typically stand"),
        ({"neighbors": {"size": {"min": 900}}}, "no plant is left as a neighbor"),
        ({"plants": PLANTS.assign(species="oak"), "neighbor_classes": "conspecific"}, "is hetero"),
        ({"boundary": {"polygon": [[0, 0], [9, 9], [0, 9], [9, 0]]}}, "crosses itself"),
    ],
)
def test_refusals(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        check_entry(entry(tmp_path, **({"plants": PLANTS} | keys)))
