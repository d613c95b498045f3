"""Records files and entries, as users bring them."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from neighborwood.base.errors import InputError
from neighborwood.config.records import RecordsEntry
from neighborwood.records.design import check_entry
from neighborwood.records.series import Series
from neighborwood.records.tidy import build_series
from records_cases import COUNTS, design_of, tidied

YEARLY = "year,aliens,natives\n1990,2,5\n1993,1,0\n1995,0,3\n"
LIST = "species,year,status\na,1990,alien\nb,1992,native\nc,1995,alien\n"


def read(tmp_path, text, **keys):
    (tmp_path / "records.csv").write_text(text, "utf-8")
    entry = RecordsEntry(records=tmp_path / "records.csv", **keys)
    series, audit = build_series(entry)
    check_entry(series, entry)
    return series, audit


def test_shuffled_counts_and_a_species_list_give_the_same_series():
    rng = np.random.default_rng(0)
    for _ in range(10):
        counts = COUNTS.assign(aliens=rng.poisson(1, 12) + (COUNTS.year % 11 == 10))
        counts = counts.set_index("year")[["aliens", "natives"]]
        rows = counts[counts.any(axis=1)].sample(frac=1, random_state=rng).reset_index()
        species = pd.DataFrame(
            (year, status)
            for year, aliens, natives in rows.to_numpy()
            for status in ["Introduced"] * aliens + ["NATIVE "] * natives
        ).set_axis(["Year", "Status"], axis=1)
        for table in (rows, species.reset_index(names="Species")):
            assert_frame_equal(tidied(table)[0].counts[["aliens", "natives"]], counts)


def test_span_and_audit(tmp_path):
    text = LIST + "d,1970,native\ne,1960,alien\nf,2020,native\ng,1993,cryptogenic\n"
    keys = {"years": [1989, 1996], "status": {"ignore": "cryptogenic"}, "native_total": 3}
    series, audit = read(tmp_path, text, **keys)
    assert list(series.counts.index) == list(range(1989, 1997))
    assert (series.earlier_aliens, series.earlier_natives, series.later_natives) == (1, 1, 1)
    assert list(audit["row"]) == list(range(2, 9))
    assert list(audit["role"]) == ["used"] * 3 + ["already_discovered"] * 2 + ["left_out"] * 2
    series.save(tmp_path / "series")
    assert_frame_equal(Series.load(tmp_path / "series").counts, series.counts)


def test_a_list_may_be_declared_all_alien(tmp_path):
    series, _ = read(tmp_path, LIST, columns={"status": None})
    assert series.counts["aliens"].sum() == 3 and "natives" not in series.counts


def test_earlier_records_are_already_discovered():
    assert design_of(native_total=60, years=[1994, 2001]).native_pool == 60 - 12
    assert design_of(native_total=60, years=[1991, 2001]).native_pool == 60 - 9
    assert "initial_stock" in design_of(years=[1985, 2001]).parameters


def test_covariates_from_a_table_of_their_own(tmp_path):
    trade = pd.DataFrame({"year": range(1997, 1989, -1), "trade": [9, 8, 6, 5, 4, 3, 2, 1]})
    trade.to_csv(tmp_path / "trade.csv", index=False)
    keys = {"yearly": tmp_path / "trade.csv", "covariates": "trade", "native_total": 9}
    assert read(tmp_path, LIST, **keys)[0].drivers.at[1996, "trade"] == 8


def test_default_priors_ignore_the_records():
    others = COUNTS.assign(aliens=COUNTS.aliens[::-1].to_numpy() * 7)
    for keys in ({"native_total": 60}, {"detection": "trend", "effort": "trips"}):
        ours, theirs = (design_of(table, **keys).parameters for table in (COUNTS, others))
        assert [one.prior for one in ours.values()] == [one.prior for one in theirs.values()]


RISING = "year,aliens\n" + "".join(f"{1950 + at},{at}\n" for at in range(20))
POOL = {"native_total": 50}


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (YEARLY, {"native_total": [50, 7]}, "native_total is 7.*least that would do.* is 8"),
        (YEARLY, {"native_total": 8, "model": "published"}, "least that would do.* is 9"),
        (YEARLY, {}, "has natives.*native_total"),
        (YEARLY.replace("natives", "nativ"), POOL, r"needs records of natives.*nativ\)"),
        (YEARLY.replace("aliens", "alien"), POOL, "Did you mean 'alien'"),
        (YEARLY + "1993,1,1\n", POOL, "'year', row 5: '1993' has an earlier row"),
        (YEARLY + "1996,,1\n", POOL, "'aliens', row 5: an empty cell is no count"),
        (YEARLY + "1996,-1,1\n", POOL, "'aliens', row 5: '-1' is not a count"),
        (YEARLY + "199,1,1\n", POOL, "row 5: '199' is 1791 years or more from the rest"),
        (YEARLY + "1996.5,1,1\n", POOL, "row 5: '1996.5' is no calendar year"),
        (YEARLY, POOL | {"years": [1994, 1999]}, "no alien from 1994 to 1999"),
        (YEARLY, POOL | {"introductions_began": 1991}, "an alien was recorded in 1990"),
        (YEARLY, POOL | {"covariates": "natives"}, "no value for 3 of the years.*first for 1991"),
        (YEARLY, POOL | {"priors": {"dispersion": "gamma(2, 1)"}}, "No model of the entry"),
        (RISING, {}, "running total"),
        ("aliens\n1\n0\n2\n", {}, "no year column. Give the entry"),
        ("aliens\n1\n0\n2\n", {"years": [1990, 1993]}, "3 counts, but `years` spans 4"),
        (LIST + "A,1999,alien\n", POOL, "row 5: 'A' is listed twice"),
        (LIST + "d,1999,unsure\n", POOL, "row 5: 'unsure' is neither native nor alien"),
        (LIST + "d,soon,alien\n", POOL, "row 5: 'soon' is no calendar year"),
        (LIST + "d,42876,alien\n", POOL | {"years": [1990, 1999]}, "'42876' is no calendar year"),
        (YEARLY, {"by": "natives"}, "need a list of species"),
        (YEARLY, POOL | {"source_pool": 3}, "already records 3 aliens"),
        (LIST.replace("status", "origin"), {}, "'origin' seems to tell natives from aliens"),
    ],
)
def test_refusals_name_their_cause(tmp_path, text, keys, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, **keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "solow_costelo"}, "Did you mean 'solow_costello'"),
        ({"model": "published"}, "needs native_total"),
        (POOL | {"effort": "trips"}, "effort applies only to solow_costello"),
        ({"priors": {"trnd": "normal(0, 1)"}}, "Did you mean 'trend'"),
        ({"priors": {"trend": "exponential(1)"}}, "may be negative"),
        ({"years": [2000, 1990]}, "first, last"),
    ],
)
def test_faulty_entries(keys, message):
    with pytest.raises(ValueError, match=message):
        RecordsEntry(records="a.csv", **keys)


def test_scenarios_hold_only_the_keys_that_apply():
    assert RecordsEntry(records="a.csv").swept_values() == [{"model": "solow_costello"}]
    variants = {"rising": {"model": "solow_costello", "detection": "trend"}}
    entry = RecordsEntry(
        records="a", native_total=[9, 8], variants=variants, introductions="linear"
    )
    assert entry.swept_values() == [
        {"model": "native_proportion", "native_total": 9},
        {"model": "native_proportion", "native_total": 8},
        {"model": "rising"},
    ]
    rising = RecordsEntry.model_validate_json(entry.model_dump_json()).scenario_model(
        model="rising"
    )
    assert (rising.detection, rising.introductions, rising.native_total) == (
        "trend",
        "linear",
        None,
    )
