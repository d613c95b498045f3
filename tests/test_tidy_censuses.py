"""Growth and survival, against values worked out by hand."""

import numpy as np
import pandas as pd
import pytest

from field_maps import changed, pairs_of, stand, tidied, verdicts
from neighborwood.base.errors import InputError

NAN = np.nan
WIDE = pd.DataFrame(
    [
        ("grows", 0, 10, 12, "A", "A"),
        ("shrinks", 1, 20, 19, "A", "A"),
        ("dies", 2, 30, NAN, "A", "D"),
        ("long dead", 3, 40, 0, "D", "D"),
        ("recruit", 4, 0, 5, "P", "A"),
        ("no tape", 5, 15, NAN, "A", "A"),
        ("missed", 6, 25, NAN, "A", "M"),
    ],
    columns=["id", "x", "d1", "d2", "s1", "s2"],
).assign(y=0, t1="2010-01-01", t2="2014-01-01")
STATUS = {"alive": "A", "dead": "D", "not_recruited": "P", "unmeasured": "M"}
GROWTH = {"response": {"derive": "growth"}}
SURVIVAL = {"response": {"derive": "survival"}, "family": "bernoulli"}


def census(k, wide=WIDE):
    names = {f"d{k}": "size", f"s{k}": "status", f"t{k}": "date"}
    return wide.rename(columns=names)[["id", "x", "y", *names.values()]]


LONG = pd.concat([census(2).assign(census=10), census(1).assign(census=9)])
SHAPES = {
    "side by side": {
        "plants": WIDE,
        "columns": {"size": ["d1", "d2"], "status": ["s1", "s2"], "date": ["t1", "t2"]},
    },
    "two files": {"plants": [census(1), census(2)[::-1].drop(columns=["x", "y"])]},
    "long": {"plants": LONG},
    "named censuses": {"plants": LONG.assign(census="c" + LONG["census"].astype(str))},
    "years as censuses": {"plants": LONG.drop(columns="date").eval("census = 1974 + 4 * census")},
    "stated interval": {"plants": LONG.drop(columns="date"), "interval": 4},
    "interval column": {"plants": LONG.eval("dt = 4 * (census - 9)"), "interval": "dt"},
    "coordinates apart": {
        "plants": LONG.drop(columns=["x", "y"]),
        "coordinates": WIDE[["id", "x", "y"]][::-1],
    },
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_growth_and_survival(tmp_path, shape):
    growth, _ = tidied(tmp_path, status=STATUS, **GROWTH, **SHAPES[shape])
    assert growth.focal["response"].tolist() == pytest.approx([0.5, -0.25])
    assert growth.plants["size"].tolist() == [10, 20, 30, 15, 25]
    assert growth.covariates["log(size)"].tolist() == pytest.approx(np.log([10, 20]))
    assert growth.groups.empty

    survival, _ = tidied(tmp_path, status=STATUS, **SURVIVAL, **SHAPES[shape])
    assert survival.focal["response"].tolist() == [1, 1, 0, 1]
    assert survival.focal["interval"].tolist() == pytest.approx([4] * 4)


def test_the_audit_gives_each_stem_its_reason(tmp_path):
    _, audit = tidied(tmp_path, status=STATUS, **GROWTH, **SHAPES["two files"])
    assert verdicts(audit, "plants1") == {
        "grows": "focal",
        "shrinks": "focal",
        "dies": "neighbor_only: died in the interval",
        "long dead": "left_out: dead",
        "recruit": "left_out: not yet recruited",
        "no tape": "neighbor_only: not measured at both ends of the interval",
        "missed": "neighbor_only: not measured at both ends of the interval",
    }
    later = verdicts(audit, "plants2")
    assert later["grows"] == "focal: ends the interval of a focal plant"
    assert later["recruit"].startswith("left_out: in the last census")


def test_relative_growth_and_a_size_covariate_of_ones_own(tmp_path):
    keys = {"status": STATUS, "response": {"derive": "relative_growth"}, **SHAPES["long"]}
    study, _ = tidied(tmp_path, covariates="size", **keys)
    assert study.focal["response"].tolist() == pytest.approx(np.log([1.2, 0.95]) / 4)
    assert list(study.covariates) == ["size"]
    assert tidied(tmp_path, size_covariate=False, **keys)[0].covariates.empty


def test_the_dead_without_a_date_take_the_median_interval(tmp_path):
    wide = WIDE.assign(t2=["2012-01-01", "2014-01-01", None, None, None, "2018-01-01", None])
    study, audit = tidied(tmp_path, plants=[census(1), census(2, wide)], status=STATUS, **SURVIVAL)
    assert study.focal["interval"].tolist() == pytest.approx([2, 4, 4, 8], abs=0.01)
    altered = audit[audit["role"] == "altered"]
    assert altered[["id", "column", "row"]].to_numpy().tolist() == [["dies", "interval", 4]]


def test_a_size_of_zero_is_refused_until_it_has_a_meaning(tmp_path):
    plants = changed(stand(6).eval("later = size + 1"), 2, later=0)
    keys = {"plants": plants, "columns": {"size": ["size", "later"]}, "interval": 1, **SURVIVAL}
    with pytest.raises(InputError, match=r"column 'later', row 4: '0' is no size.*zero_size"):
        tidied(tmp_path, **keys)
    study, _ = tidied(tmp_path, zero_size="dead", **keys)
    assert study.focal["response"].tolist() == [1, 1, 0, 1, 1, 1]
    with pytest.raises(InputError, match=r"survival is 1 in all 5 .* fate unknown"):
        tidied(tmp_path, zero_size="unmeasured", **keys)


def test_a_stem_that_vanishes_is_refused_until_that_has_a_meaning(tmp_path):
    first = stand(6)
    keys = {"interval": 5, **SURVIVAL}
    with pytest.raises(
        InputError, match=r"plants1.csv, column 'id', row 3: 't1' is not in the next"
    ):
        tidied(tmp_path, plants=[first, first.drop(1)], **keys)
    with pytest.raises(InputError, match=r"plants2.csv, column 'size', row 3: an empty cell"):
        tidied(tmp_path, plants=[first, changed(first, 1, size=None)], **keys)
    study, _ = tidied(tmp_path, plants=[first, first.drop(1)], vanished="dead", **keys)
    assert study.focal["response"].tolist() == [1, 0, 1, 1, 1, 1]
    assert len(study.plants) == 6


def test_a_stem_seen_alive_later_did_not_die(tmp_path):
    first = stand(6)
    plants = [first, first.drop([0, 1]), first.drop(1)]
    study, audit = tidied(tmp_path, plants=plants, vanished="dead", interval=[2, 3], **SURVIVAL)
    assert study.focal["response"].tolist() == [1, 0, 1, 1, 1, 1, 1, 1, 1, 1]
    assert study.focal["interval"].tolist() == [2] * 6 + [3] * 4
    assert audit.loc[audit["role"] == "altered", "id"].tolist() == ["t0"]


def test_plots_keep_their_own_censuses_and_repeated_plants_get_intercepts(tmp_path):
    years = {"a": (2000, 2002, 2006), "b": (2001, 2006)}
    visits = [(plot, year) for plot in years for year in years[plot]]
    gain = np.arange(30) / 10
    long = pd.concat(
        stand(30, plot=plot, census=year, size=10 + gain + gain * (year - 2000))
        for plot, year in visits
    )
    study, _ = tidied(tmp_path, plants=long, **GROWTH)
    assert study.focal["response"].tolist() == pytest.approx([*gain] * 3)
    assert study.groups["plant"].nunique() == study.focal["unit"].nunique() == 60
    one_stand, _ = tidied(tmp_path, plants=stand(30))
    assert len(pairs_of(study, 10)) == 3 * len(pairs_of(one_stand, 10))


def test_a_row_for_each_interval_with_both_its_sizes(tmp_path):
    rows = pd.concat(stand(30, census=k).eval(f"later = size + {k} + growth") for k in (1, 2))
    columns = {"size": ["size", "later"]}
    study, _ = tidied(tmp_path, plants=rows, columns=columns, interval=1, **GROWTH)
    assert study.focal["response"].tolist() == pytest.approx(list(rows["later"] - rows["size"]))
    assert (study.focal["stand"].nunique(), study.groups["plant"].nunique()) == (2, 30)


def test_survival_from_lists_of_the_living(tmp_path):
    first = stand(4)[["id", "x", "y"]]
    keys = {"size_exponent": "none", "vanished": "dead", "interval": 1, **SURVIVAL}
    study, _ = tidied(tmp_path, plants=[first, first.drop(2)], **keys)
    assert study.focal["response"].tolist() == [1, 1, 0, 1]


def test_ids_that_lost_their_zeros_are_not_taken_for_deaths(tmp_path):
    plants = [stand(3, id=["098", "099", "100"]), stand(3, id=[98, 99, 100])]
    with pytest.raises(InputError, match=r"'098' is in the next census only with .* zeros"):
        tidied(tmp_path, plants=plants, vanished="dead", interval=1, **SURVIVAL)


def test_ids_given_afresh_and_a_changed_unit_are_noticed(tmp_path):
    first = stand(300)
    with pytest.raises(InputError, match="stands elsewhere at the next census"):
        tidied(tmp_path, plants=[first, stand(300, seed=1)], interval=1, **GROWTH)
    with pytest.raises(InputError, match="Did the unit change"):
        tidied(tmp_path, plants=[first, first.eval("size = 10 * size")], interval=1, **GROWTH)


def test_censuses_in_files_can_be_named_in_groups_and_filters(tmp_path):
    plants = [stand(30).eval(f"size = size + {k} * growth") for k in range(4)]
    keys = {"groups": "census", "focal": {"census": {"not": 1}}, "interval": 1, **GROWTH}
    study, _ = tidied(tmp_path, plants=plants, **keys)
    assert study.groups["census"].tolist() == ["2"] * 30 + ["3"] * 30


def test_sizes_in_the_table_of_coordinates_revive_no_one(tmp_path):
    first = stand(4)
    plants = [table[["id", "size"]] for table in (first, changed(first, 1, size=None))]
    keys = {"coordinates": first, "vanished": "dead", "interval": 1, **SURVIVAL}
    assert tidied(tmp_path, plants=plants, **keys)[0].focal["response"].tolist() == [1, 0, 1, 1]


def test_responses_per_individual(tmp_path):
    stems = pd.DataFrame(
        [
            ("a", 0, 3, 6),
            ("a", 0, 4, 8),
            ("b", 1, 12, NAN),
            ("b", 1, 5, 7),
            ("c", 2, 9, NAN),
            ("d", 3, 8, NAN),
            ("d", 3, NAN, 1),
        ],
        columns=["individual", "x", "d1", "d2"],
    ).assign(y=0)
    keys = {"plants": stems, "columns": {"size": ["d1", "d2"]}, "interval": 1}
    keys |= {"vanished": "dead", "per": "individual"}
    growth, _ = tidied(tmp_path, **GROWTH, **keys)
    assert growth.focal[["size", "response"]].to_numpy().tolist() == [[5, 5], [13, 2]]
    assert growth.covariates["log(size)"].tolist() == pytest.approx(np.log([5, 13]))
    assert len(growth.plants) == 6
    survival, _ = tidied(tmp_path, **SURVIVAL, **keys)
    assert survival.focal["response"].tolist() == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"plants": census(1)}, "needs two censuses"),
        ({"plants": [census(2), census(1)]}, r"column 'date', row 2 .* is not before"),
        ({"plants": LONG.drop(columns="date")}, "years between censuses are unknown"),
        ({"plants": LONG.drop(columns="id")}, "no id column"),
        ({"plants": LONG, "status": {"alive": "A"}}, r"row 4 .* 'D' is no known status"),
        ({"plants": LONG, "interval": [1, 2]}, "lists 2 intervals"),
        ({"plants": LONG, "family": "lognormal"}, r"row 10: '20.0' did not grow .* 50% of"),
        ({"plants": LONG, "family": "poisson"}, "Growth needs family normal"),
        ({"plants": WIDE, "columns": {"size": ["d1", "d2"], "status": "s2"}}, "status as a list"),
    ],
)
def test_refusals(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        tidied(tmp_path, **({"status": STATUS} | GROWTH | keys))
