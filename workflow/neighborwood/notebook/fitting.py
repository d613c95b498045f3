"""Fit every scenario of an entry, as the rules do one by one."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import xarray as xr

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.study import Study
from neighborwood.config.files import Source
from neighborwood.config.root import parse_config
from neighborwood.config.scenarios import Dataset
from neighborwood.config.simulate import SimulatedEntry
from neighborwood.notebook.result import Result
from neighborwood.plan.kinds import kind_of, tidy_settings
from neighborwood.plan.level_folders import folders_of
from neighborwood.posterior.estimates import summary_table
from neighborwood.posterior.stored import detail
from neighborwood.read.table import Table
from neighborwood.read.tables import frame_table, read_table
from neighborwood.records.series import Series
from neighborwood.simulate.tables import simulate_tables


class _Frames:
    """Data frames, standing where an entry names files."""

    def __init__(self) -> None:
        self.by_name: dict[str, pd.DataFrame] = {}

    def named(self, key: str, given: Any) -> Any:
        if isinstance(given, list):
            return [self.named(f"{key}[{at}]", one) for at, one in enumerate(given)]
        if not isinstance(given, pd.DataFrame):
            return given
        self.by_name[name := f"the data frame {key}"] = given
        return name

    def read(self, source: Source, expect: Iterable[str] = ()) -> Table:
        if source.name in self.by_name:
            return frame_table(self.by_name[source.name], source.name)
        return read_table(source, expect)


def _at_level(dataset: Dataset, data: Study | Series, level: str | None) -> tuple[Dataset, Any]:
    kind = kind_of(dataset)
    folders = {name: folder for folder, name in folders_of(kind.levels(data)).items()}
    if level is None or level not in folders:
        raise InputError(f"An entry with `by` takes a `level`. {suggest(level or '', folders)}")
    return dataset.at_level(folders[level], level), kind.at_level(data, level)


def _fit(dataset: Dataset, data: Study | Series, scenario: str, threads: int) -> xr.DataTree:
    tree = kind_of(dataset).fit(data, dataset.fit_settings(scenario), threads)
    if problems := detail(tree, "problems"):
        warnings.warn(f"{scenario} did NOT CONVERGE: {'; '.join(problems)}", stacklevel=3)
    return tree


def fit_entry(
    entry: Mapping[str, Any],
    name: str = "dataset",
    seed: int = 1,
    threads: int = 1,
    level: str | None = None,
    variant: str | None = None,
) -> Result:
    """`entry` is as in the config, but a data frame may stand for any file.

    With the same name and seed, the draws are those of the workflow.
    """
    frames = _Frames()
    named = {key: frames.named(key, given) for key, given in entry.items()}
    config = parse_config({"seed": seed, "datasets": {name: named}})
    dataset = Dataset(name, config.datasets[name], seed)
    if dataset.simulates:
        tables = simulate_tables(SimulatedEntry.of(dataset.entry)).values()
        frames.by_name |= dict(zip((one.name for one in dataset.sources), tables, strict=True))
    if variant is not None:
        if variant not in dataset.variants:
            raise InputError(
                f"There is no variant '{variant}'. {suggest(variant, dataset.variants)}"
            )
        dataset = dataset.variants[variant]
    kind = kind_of(dataset)
    data, audit = kind.tidy(tidy_settings(dataset), frames.read)
    kind.check(data, dataset.entry)
    if dataset.splits or level is not None:
        dataset, data = _at_level(dataset, data, level)
    fits = {scenario: _fit(dataset, data, scenario, threads) for scenario in dataset.scenarios}
    summary = summary_table(dataset.scenarios, fits.values(), dataset.entry.labels)
    return Result(summary, fits, audit, data)
