"""The stored form of a posterior."""

import numpy as np
import pytest
import xarray as xr

from neighborwood.base.errors import InputError
from neighborwood.posterior.build import add_variable, kept_draws
from neighborwood.posterior.stored import (
    FORMAT_VERSION,
    load_posterior,
    save_posterior,
    to_dataset,
    values_of,
)


def stored(values, path, version=FORMAT_VERSION, levels=None):
    tree = xr.DataTree.from_dict({"posterior": to_dataset(values, {"group_effect": "level"})})
    tree.attrs["format_version"] = version
    if levels is not None:
        kept, labels = (
            kept_draws({"group_effect": len(levels)}, 4, 1000)["group_effect"],
            [f"plant={n}" for n in levels],
        )
        draws = values["sigma"][:, kept, None] + levels
        add_variable(tree, "group_effect", "level", labels, draws, kept)
    save_posterior(tree, path)
    return load_posterior(path)


def test_names_with_any_characters_come_back(tmp_path):
    names = ["sigma", "coef[pH [log]]", "coef[é/=1+1]", "group_effect[plot:year=A:2001]"]
    values = dict(zip(names, np.random.default_rng(0).normal(size=(4, 4, 10)), strict=True))
    found = values_of(stored(values, tmp_path / "posterior.nc"))
    np.testing.assert_equal(found, {name: draws.ravel() for name, draws in values.items()})


def test_an_effect_for_each_plant_is_thinned_and_stays_paired_with_the_rest(tmp_path):
    sigma = np.arange(4000.0).reshape(4, 1000)
    tree = stored({"sigma": sigma}, tmp_path / "posterior.nc", levels=np.arange(2000))
    assert (tmp_path / "posterior.nc").stat().st_size < 5e6
    assert tree["posterior"]["sigma"].size == 4000
    found = values_of(tree)
    np.testing.assert_array_equal(found["group_effect[plant=7]"], found["sigma"] + 7)


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="Upgrade"):
        stored({"sigma": np.ones((4, 10))}, tmp_path / "posterior.nc", FORMAT_VERSION + 1)
