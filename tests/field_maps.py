"""Small maps and entries for the tests of tidying."""

import numpy as np
import pandas as pd

from neighborwood.config.field_data import FieldData
from neighborwood.config.model import ModelChoices
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.neighbors.search import find_pairs
from neighborwood.read.tables import read_table
from neighborwood.tidy.build import build_study

USUAL = {"response": "growth", "family": "normal", "radius": 5, "boundary": "none", "min_focal": 2}


class Entry(FieldData, ModelChoices):
    pass


def stand(n=120, side=40.0, seed=0, **columns):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"t{k}" for k in range(n)],
            "x": rng.uniform(0, side, n).round(3),
            "y": rng.uniform(0, side, n).round(3),
            "size": (5 + rng.exponential(10, n)).round(1),
            "species": rng.choice(["ash", "elm", "oak"], n),
            "growth": rng.normal(1, 0.2, n).round(3),
        }
    )
    return table.assign(**columns)


def changed(table, row, **cells):
    table = table.astype(dict.fromkeys(cells, object))
    for column, value in cells.items():
        table.loc[row, column] = value
    return table


def entry(folder, **keys):
    """Data frames among the keys are saved as CSV files named after their key."""

    def saved(name, value):
        if not isinstance(value, pd.DataFrame):
            return value
        value.to_csv(folder / f"{name}.csv", index=False)
        return str(folder / f"{name}.csv")

    for key, value in keys.items():
        if isinstance(value, list):
            keys[key] = [saved(f"{key}{k + 1}", one) for k, one in enumerate(value)]
        else:
            keys[key] = saved(key, value)
    return Entry(**(USUAL | keys))


def tidied(folder, **keys):
    """The study and its audit, which must account for each row of each file exactly once."""
    settings = TidySettings.of(entry(folder, **keys))
    study, audit = build_study(settings)
    listed = audit[audit["role"] != "altered"]
    in_files = {(one.name, row) for one in settings.sources for row in read_table(one).cells.index}
    assert sorted(zip(listed["file"], listed["row"], strict=True)) == sorted(in_files)
    assert (listed.loc[listed["role"] == "left_out", "reason"] != "").all()
    for table in (study.focal, study.plants, study.covariates, study.groups):
        assert not table.isna().any(axis=None)
    return study, audit


def verdicts(audit, file=""):
    """Role and reason by id, in the file whose name ends so."""
    rows = audit[(audit["role"] != "altered") & audit["file"].str.endswith(f"{file}.csv")]
    return dict(
        zip(rows["id"], (rows["role"] + ": " + rows["reason"]).str.rstrip(": "), strict=True)
    )


def pairs_of(study, radius):
    found = [pd.DataFrame(pairs._asdict()) for pairs in find_pairs(study, radius)]
    return pd.concat(found, ignore_index=True)
