"""What an earlier release stored opens, whole, and draws its figures.

tests/stored/format_1 has two small simulated results, as the release with format 1 wrote them.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import neighborwood as nw
from neighborwood.config.model import ModelSettings
from neighborwood.model.bound import Bound
from neighborwood.posterior.posterior import Posterior
from neighborwood.posterior.summary import summarize
from stands import bound_to, stand

STORED = Path(__file__).parent / "stored" / "format_1"


@pytest.mark.parametrize(
    ("name", "figures"),
    [("stand", {"map", "effect", "predictive", "priors"}), ("records", {"discovery"})],
)
def test_a_folder_of_format_1_loads_whole_and_draws_its_figures(name, figures):
    result = nw.load_result(STORED / name)
    ((scenario, tree),) = result.fits.items()
    with xr.open_datatree(STORED / name / scenario / "posterior.nc") as written:
        assert written.attrs["format_version"] == 1
        assert tree.identical(written.load())
    found = summarize(tree)
    pd.testing.assert_frame_equal(found, result.summary[found.columns])
    assert len(result.audit)
    assert figures <= set(nw.draw_figures(result))


def test_groups_of_format_1_multiply_what_sources_add_and_not_the_background():
    study = stand(np.random.default_rng(1), 20, groups=(2,))
    settings = ModelSettings(family="poisson", link="identity", radius=6)
    tree = xr.DataTree()
    tree.attrs["settings"] = settings.model_dump_json()
    values = {"intercept": 3.0, "effect": 2.0, "coef[light]": 0.0}
    values = {name: np.array([one]) for name, one in values.items()}
    values["levels of group_sd[by2]"], crowding = np.log([[5.0, 5.0]]), np.ones((1, 20, 1))
    then, now = Bound.of(Posterior.of(tree, study).model, study), bound_to(study, settings)
    np.testing.assert_allclose(np.exp(then.predictor(values, crowding)), 3 + 5 * 2)
    np.testing.assert_allclose(np.exp(now.predictor(values, crowding)), 5 * (3 + 2))
