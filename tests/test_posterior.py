"""The stored form of a posterior."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from neighborwood.base.errors import InputError
from neighborwood.posterior.estimates import read_summary
from neighborwood.posterior.fitted import model_of
from neighborwood.posterior.stored import (
    FORMAT_VERSION,
    load_posterior,
    save_posterior,
    thin_if_large,
    to_dataset,
    values_of,
)
from neighborwood.posterior.summary import summarize


def stored(values, path, version=FORMAT_VERSION):
    tree = xr.DataTree.from_dict({"posterior": to_dataset(values, {"group_effect": "level"})})
    tree.attrs["format_version"] = version
    thin_if_large(tree, "group_effect")
    save_posterior(tree, path)
    return load_posterior(path)


def test_names_with_any_characters_come_back(tmp_path):
    names = ["sigma", "coef[pH [log]]", "coef[é/=1+1]", "group_effect[plot:year=A:2001]"]
    values = dict(zip(names, np.random.default_rng(0).normal(size=(4, 4, 10)), strict=True))
    found = values_of(stored(values, tmp_path / "posterior.nc"))
    np.testing.assert_equal(found, {name: draws.ravel() for name, draws in values.items()})


def test_an_effect_for_each_plant_is_thinned_and_stays_paired_with_the_rest(tmp_path):
    sigma = np.arange(4000.0).reshape(4, 1000)
    values = {"sigma": sigma} | {f"group_effect[plant={n}]": sigma + n for n in range(2000)}
    tree = stored(values, tmp_path / "posterior.nc")
    assert (tmp_path / "posterior.nc").stat().st_size < 5e6
    assert tree["posterior"]["sigma"].size == 4000
    found = values_of(tree)
    np.testing.assert_array_equal(found["group_effect[plant=7]"], found["sigma"] + 7)


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="Upgrade"):
        stored({"sigma": np.ones((4, 10))}, tmp_path / "posterior.nc", FORMAT_VERSION + 1)


def test_a_result_of_format_1_still_opens_whole():
    folder = Path(__file__).parent / "stored" / "format_1"
    tree, kept = load_posterior(folder / "posterior.nc"), read_summary(folder / "summary.csv")
    assert set(tree.children) == {"posterior", "sample_stats", "diagnostics"}
    found = summarize(tree)
    pd.testing.assert_frame_equal(found, kept[found.columns])
    assert model_of(tree).kernel == kept["kernel"][0]
