"""Files that read without a fault, but would mean something else than their study did."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from benchmarks.clean_stands import false_alarm
from field_maps import changed, entry, stand, tidied
from neighborwood.base.errors import InputError
from neighborwood.config.model import ModelSettings
from neighborwood.fit.preview import check_stem_map
from neighborwood.neighbors.segments import segments_of
from neighborwood.plan.typed import restore_codes
from stands import bound_to

GROWTH = {"response": {"derive": "growth"}, "vanished": "dead"}
SURVIVAL = {"response": {"derive": "survival"}, "family": "bernoulli", "vanished": "dead"}
YEARS = {"columns": {"census": "year"}}
AUTO = {"boundary": "auto"}
FIRST, LARGE = stand(300, 60).drop(columns="growth"), stand(1200, 100)
GAIN = np.random.default_rng(1).uniform(0.1, 0.3, 300)


def after(years, **columns):
    return FIRST.assign(size=FIRST["size"] + years * GAIN, **columns)


def censuses(*years):
    return pd.concat(after((year - years[0]) % 100, year=year) for year in years).reset_index(
        drop=True
    )


def refusal(folder, **keys):
    with pytest.raises(InputError) as caught:
        tidied(folder, **keys)
    return str(caught.value)


def offered(message, key):
    """The line of config that a message spells out."""
    return {key: yaml.safe_load(re.search(rf"{key}: (\{{.*?\}}+(?=[.\s])|\[.*?\])", message)[1])}


def assert_true_growth(study, intervals=1):
    np.testing.assert_allclose(
        np.sort(study.focal["response"]), np.sort(np.tile(GAIN, intervals)), rtol=2e-3
    )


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


def test_swapped_censuses(tmp_path):
    assert "swapped" in refusal(tmp_path, plants=[after(5), FIRST], interval=5, **GROWTH)
    wide = FIRST.assign(later=after(5)["size"])
    keys = {"plants": wide, "columns": {"size": ["later", "size"]}, "interval": 5, **GROWTH}
    assert (
        tidied(tmp_path, **keys, **offered(refusal(tmp_path, **keys), "accept"))[0].focal[
            "response"
        ]
        < 0
    ).all()


@pytest.mark.parametrize(
    ("before", "later"), [(1, np.pi), (np.pi, 1), (1 / 2.54, 1), (1, 1 / 2.54), (1, 10)]
)
def test_another_unit_in_one_census_is_offered_its_factor(tmp_path, before, later):
    files = [FIRST.assign(size=FIRST["size"] * before), after(5).eval(f"size = size * {later}")]
    keys = {"plants": files, "interval": 5, **GROWTH}
    assert_true_growth(
        tidied(tmp_path, **keys, **offered(refusal(tmp_path, **keys), "size_factor"))[0]
    )


@pytest.mark.parametrize(
    ("file", "date"), [(1, "2013-06-10"), (1, "2081-06-01"), (0, "2003-06-01")]
)
def test_one_mistyped_date_is_named(tmp_path, file, date):
    files = [after(0, date="2013-06-01"), after(5, date="2018-06-01")]
    files[file] = changed(files[file], 3, date=date)
    message = refusal(tmp_path, plants=files, **GROWTH)
    assert f"plants{file + 1}.csv, column 'date', row 5: '{date}'" in message
    assert (
        len(tidied(tmp_path, plants=files, **GROWTH, **offered(message, "focal"))[0].focal) == 299
    )


@pytest.mark.parametrize("years", [(32, 33, 36, 37), (97, 98, 1, 2), (1932, 1933, 1936, 1937)])
def test_a_skipped_year_is_no_single_interval(tmp_path, years):
    assert_true_growth(
        tidied(tmp_path, plants=censuses(*years), interval=1, **YEARS, **GROWTH)[0], 3
    )


def test_an_interval_that_contradicts_the_censuses(tmp_path):
    keys = {"interval": 5, **YEARS, **GROWTH}
    assert "is 10 years before" in refusal(tmp_path, plants=censuses(2000, 2010), **keys)
    assert "unevenly spaced" in refusal(tmp_path, plants=censuses(2, 6, 17), **keys)


@pytest.mark.parametrize("first", [1550, 1950, 2400])
def test_day_numbers_of_the_1970s_are_no_years(tmp_path, first):
    days = first + np.arange(300) % 30
    files = [after(0, date=days), after(4, date=days + 1461)]
    assert_true_growth(tidied(tmp_path, plants=files, **GROWTH)[0])


def test_ids_issued_afresh_and_a_plot_that_dies_out(tmp_path):
    table = censuses(1955, 1956, 1973, 1974)
    table["id"] += np.where(table["year"] > 1960, "b", "")
    assert "issued afresh" in refusal(tmp_path, plants=table, **YEARS, **SURVIVAL)
    lasting = censuses(2001, 2003)[:-30].assign(plot="a")
    lost = pd.concat([after(0, year=2001), after(0, year=2003, id=FIRST["id"] + "b")[:20]])
    study, _ = tidied(
        tmp_path, plants=pd.concat([lasting, lost.assign(plot="b")]), **YEARS, **SURVIVAL
    )
    assert study.focal.groupby("plot")["response"].sum().to_dict() == {"a": 270, "b": 0}
    assert set(study.focal["interval"]) == {2}


def test_filters_read_the_census_that_they_are_about(tmp_path):
    later = after(5, codes=np.where(np.arange(300) < 25, "R", "M"))

    def focal(first, condition, **keys):
        keys = (
            {"plants": [first, later[:-30]], "focal": {"codes": condition}, "interval": 5}
            | GROWTH
            | keys
        )
        return len(tidied(tmp_path, **keys)[0].focal)

    coded = FIRST.assign(codes="M")
    assert [focal(one, {"not": "R"}) for one in (FIRST, coded)] == [245, 245]
    assert [focal(one, "M") for one in (FIRST, coded)] == [245, 245]
    assert focal(coded, {"not": "R", "at": "start"}) == 270
    with pytest.raises(InputError, match="could remove those that died"):
        focal(coded, {"not": "R"}, **SURVIVAL)


def test_a_changed_height_of_measurement_is_no_growth(tmp_path):
    files = [after(0, hom=1.3), changed(after(5, hom=1.3), 4, hom=2.5, size=3)]
    study, audit = tidied(tmp_path, plants=files, interval=5, **GROWTH)
    assert (len(study.focal), len(study.plants)) == (299, 300)
    assert "its height of measurement changed" in set(audit["reason"])


def test_a_pair_of_numbers_is_no_range(tmp_path):
    assert "size: {min: 10, max: 20}" in refusal(tmp_path, plants=LARGE, focal={"size": [10, 20]})
    strips = LARGE.assign(strip=LARGE.x // 20)
    assert (
        len(tidied(tmp_path, plants=strips, focal={"strip": [1, 3]})[0].focal)
        == strips["strip"].isin([1, 3]).sum()
    )


def test_codes_stay_as_they_were_typed(tmp_path):
    text = (
        "datasets:\n  a:\n    radius: 010\n    focal: {strip: [010, 1.10, 1:30], sp: NO, 07: "
        "{min: 5}}\n"
    )
    (tmp_path / "mine.yaml").write_text(text)
    restore_codes(config := yaml.safe_load(text), [tmp_path / "mine.yaml"])
    assert config["datasets"]["a"]["focal"] == {
        "strip": ["010", "1.10", "1:30"],
        "sp": "NO",
        "07": {"min": "5"},
    }


def test_species_in_the_id_words_for_a_response_and_zeros(tmp_path):
    table = pd.concat(
        censuses(2001, 2002).assign(species=name, x=lambda t, k=k: t.x + k)
        for k, name in enumerate("ab")
    )
    columns = {"census": "year", "id": ["species", "id"]}
    assert_true_growth(
        tidied(tmp_path, plants=table, columns=columns, neighbor_classes="conspecific", **GROWTH)[
            0
        ],
        2,
    )

    fates = {
        "plants": LARGE.assign(fate=np.resize(["alive", "alive", "Dead"], 1200)),
        "response": "fate",
        "family": "bernoulli",
    }
    assert (
        tidied(tmp_path, **fates, **offered(refusal(tmp_path, **fates), "response_codes"))[0]
        .focal["response"]
        .sum()
        == 800
    )

    files = [changed(FIRST, 0, size=0), changed(after(1), 1, size=0), changed(after(2), 1, size=0)]
    study, audit = tidied(tmp_path, plants=files, zero_size="dead", interval=1, **SURVIVAL)
    assert (study.focal["response"] == 0).sum() == 1 and audit["reason"].iloc[
        0
    ] == "not yet recruited"


@pytest.mark.parametrize(
    ("growth", "keys", "message"),
    [
        (LARGE["size"] / 7 + 1, {"covariates": "size"}, "follows exactly from size"),
        ((LARGE["size"] ** 0.7).round(2), {"covariates": "log(size)"}, "follows exactly from log"),
        (
            1 * (LARGE["size"] > 9),
            {"covariates": "size", "family": "bernoulli"},
            "separates growth",
        ),
        (LARGE.x // 20, {"groups": "strip"}, "the same throughout each level of strip"),
    ],
)
def test_a_foregone_response_is_refused_at_once(tmp_path, growth, keys, message):
    assert message in refusal(
        tmp_path, plants=LARGE.assign(growth=growth, strip=LARGE.x // 20), **keys
    )


def checked(folder, **keys):
    return check_stem_map(tidied(folder, **keys)[0], entry(folder, **keys))


def test_check_finds_what_a_fit_would_refuse(tmp_path):
    x, y = np.indices((16, 16)).reshape(2, -1) * 3.0
    with pytest.raises(InputError, match="equally crowded"):
        checked(tmp_path, plants=stand(256, x=x, y=y), size_exponent="none", **AUTO)
    with pytest.raises(InputError, match="matrix layout would have"):
        checked(tmp_path, plants=stand(2100, 100), layout="matrix")
    assert "seconds of CPU time" in checked(tmp_path, plants=LARGE)[1]


def test_all_faults_come_in_one_run(tmp_path):
    plants = changed(
        changed(changed(LARGE, 1, size="12?"), 2, y="n/d"), 3, species="Oak", growth="x"
    )
    message = refusal(tmp_path, plants=plants)
    assert message.startswith("4 faults") and all(
        f"column '{one}'" in message for one in ("size", "y", "species", "growth")
    )
    files = [
        changed(after(5, date="2013-06-01"), 0, x=9000),
        changed(after(0, date="2018-06-01"), 9, date="2013-07-01"),
    ]
    message = refusal(tmp_path, plants=files, **GROWTH)
    assert all(part in message for part in ("lies far from", "swapped", "gives an interval"))


def test_clean_stands_raise_no_question():
    assert [fault for number in range(12) if (fault := false_alarm(number, 1))] == []
