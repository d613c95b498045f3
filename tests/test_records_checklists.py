"""Checklists as they are published."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from neighborwood.base.errors import InputError
from neighborwood.config.records import RecordsEntry
from neighborwood.read.tables import frame_table
from neighborwood.records.dates import read_ranges
from neighborwood.records.design import check_entry
from neighborwood.records.tidy import build_series
from records_cases import tidied

INF = np.inf


@pytest.mark.parametrize(
    ("text", "earliest", "latest"),
    [
        *[(one, 1990, 1990) for one in ("1990", "1990.0", "1990-05", "1990-05-17", "17/05/1990")],
        *[(one, 1990, 1990) for one in ("c. 1990", "1990?", "1990/2025", "1990-05-17T10:00Z")],
        *[(one, 1990, 1990) for one in ("1990/05/17", "17 May 1990", "May 17, 1990", "May 1990")],
        *[(one, 1990, 1995) for one in ("1990-1995", "1990–95", "1990 to 1995")],
        *[(one, -INF, 1948) for one in ("<1949", "Before 1949", "<=1948", "/1948", "pre-1949")],
        *[("1990s", 1990, 1999), ("2000s", 2000, 2009), ("1800's", 1800, 1899)],
        *[(">1990", 1991, INF), ("-4000", -4000, -4000), ("0", 0, 0), ("300 BC", -300, -300)],
        *[(one, np.nan, np.nan) for one in ("", "NA", "?", "unknown")],
    ],
)
def test_dates(text, earliest, latest):
    table = frame_table(pd.DataFrame({"id": ["a"], "date": [text]}), "list")
    found = read_ranges(table, "date", True, pd.Series(True, table.cells.index))
    np.testing.assert_equal(found.iloc[0].to_numpy(), [earliest, latest])


def checklist(rng, species=1500):
    """Records rise tenfold. Each species reaches the south some years after the north."""
    years = np.arange(1900, 2001)
    first = rng.choice(years, species, p=10 ** (years / 100) / (10 ** (years / 100)).sum())
    north = pd.DataFrame(
        {"scientificName": [f"Genus sp{k}" for k in range(species)], "first": first}
    )
    south = north.assign(first=first + rng.integers(0, 30, species)).query("first <= 2000")
    table = pd.concat([south.assign(locality="south"), north.assign(locality="north")])
    return table.assign(
        eventDate=table["first"].astype(str) + "/2025", establishmentMeans="introduced"
    ).reset_index(drop=True)


def test_a_species_counts_once_in_the_whole_and_once_in_each_region():
    table = checklist(np.random.default_rng(0))
    north = table.query("locality == 'north'")["first"].value_counts().sort_index()
    whole, entry = tidied(table, by="locality")
    for series in (
        tidied(table)[0],
        whole.levels["north"],
        tidied(table, keep={"locality": "north"})[0],
    ):
        assert series.counts["aliens"].loc[lambda n: n > 0].to_dict() == north.to_dict()
    assert whole.levels["south"].counts["aliens"].sum() == (table["locality"] == "south").sum()
    assert (
        "columns: species = scientificName, year = eventDate, status = establishmentMeans"
        in check_entry(whole, entry)
    )


def test_vague_dates_are_spread_as_the_records_are():
    rng = np.random.default_rng(1)
    table = checklist(rng, 6000).query("locality == 'north'")
    kind, first = rng.integers(3, size=len(table)), table["first"]
    # A flora of 1960 lists, without a date, a third of what was known by then.
    vague = np.select(
        [(kind == 0) & (first < 1960), kind == 1],
        ["<1960", (first // 10 * 10).astype(str) + "-" + (first // 10 * 10 + 9).astype(str)],
        first.astype(str),
    )
    table, span = table.assign(eventDate=vague), {"years": [1900, 2000]}
    series, _ = tidied(table, **span)
    found, true = series.counts["aliens"], first.value_counts().sort_index()
    np.testing.assert_allclose(
        *(one.groupby(one.index // 20).sum()[:-1] for one in (found, true)), rtol=0.15
    )
    assert found.max() < 1.5 * true.max() and "dates allow more than 10 years" in series.remarks[0]
    assert_frame_equal(
        tidied(table.sample(frac=1, random_state=rng), **span)[0].counts, series.counts
    )


def test_every_row_is_accounted_for():
    dates = ["-4000", "1950", "1960", None, "1970s", "1985", "1991", "<1900", "1955"]
    table = pd.DataFrame({"species": list("abbcdefgh"), "year": dates, "region": list("nnsnnnnnn")})
    table["kingdom"] = ["Plantae"] * 8 + ["Animalia"]
    entry = RecordsEntry(records="a", years=[1900, 1990], keep={"kingdom": "Plantae"})
    series, audit = build_series(entry, read=lambda *_: frame_table(table, "a"))
    assert list(audit["role"] + ": " + audit["reason"]) == [
        "already_discovered: recorded before 1900",
        "used: ",
        "left_out: the species has an earlier row",
        "left_out: it has no date",
        "used: its year was drawn from the range of its date",
        "used: ",
        "left_out: recorded after 1990",
        "already_discovered: recorded before 1900",
        "left_out: fails the `keep` filter on kingdom (is Plantae)",
    ]
    assert (series.earlier_aliens, series.counts["aliens"].sum()) == (2, 3)


def species_with(**columns):
    years = np.random.default_rng(2).integers(1900, 2000, 300)
    table = pd.DataFrame({"species": [f"s{k}" for k in range(300)], "year": years})
    return table.assign(**{name: np.resize(values, 300) for name, values in columns.items()})


@pytest.mark.parametrize(
    "column",
    [
        *[{"origin": list("INNNN")}, {"cat": list("EN")}, {"is_native": [0, 1]}],
        *[{"statut": ["exotique", "indigène"]}, {"type": ["alien", ""]}, {"Alien": ["yes", "no"]}],
    ],
)
def test_a_status_under_another_name_stops_the_run(column):
    (name,) = column
    with pytest.raises(InputError, match=f"'{name}' seems to tell natives"):
        tidied(species_with(**column))
    assert tidied(species_with(**column), columns={"status": None})[0].counts["aliens"].sum() == 300


def test_a_named_status_is_counted_and_other_columns_raise_no_alarm():
    keys = {"columns": {"status": "origin"}, "status": {"alien": "I", "native": "N"}}
    assert list(tidied(species_with(origin=list("INNNN")), **keys)[0].counts.sum()[:2]) == [60, 240]
    plain = species_with(
        side=list("NESW"), taxonomicStatus=["accepted", "synonym"], form=["tree", "herb"]
    )
    assert tidied(plain)[0].remarks == []


def test_a_placeholder_year_is_pointed_out():
    table = species_with()
    table.loc[:40, "year"] = 1900
    assert "are dated 1900" in tidied(table)[0].remarks[0]


def test_regions_from_file_to_their_rates_side_by_side(project):
    table = checklist(np.random.default_rng(3), 300)
    table.loc[:4, "locality"] = "isle"
    table.to_csv(project.folder / "list.csv", index=False)
    project.configure(
        {"flora": {"records": "list.csv", "by": "locality", "sampling": {"draws": 600}}}
    )
    assert "Skipped for too few records: isle." in project.run("flora", cores=2)
    estimates = project.table("flora/estimates.csv").query("quantity == 'later_over_earlier'")
    assert list(estimates["level"]) == ["north", "south"] and (estimates["q2.5"] > 1).all()
    assert (project.results / "flora/levels.png").is_file()
    page = (project.results / "flora/by/north/report.html").read_text("utf-8")
    assert "Rising: the last" in page and "set by the prior of detection_logit" in page
