"""A stand with known growth, and what the checks of its files answer."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from field_maps import stand, tidied
from neighborwood.base.errors import InputError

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
