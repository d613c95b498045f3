"""Censuses, dates and units that would be misread."""

import numpy as np
import pandas as pd
import pytest

from field_maps import changed, tidied
from misreadings import (
    FIRST,
    GROWTH,
    SURVIVAL,
    YEARS,
    after,
    assert_true_growth,
    censuses,
    offered,
    refusal,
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
