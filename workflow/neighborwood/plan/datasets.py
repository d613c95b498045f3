"""Every dataset that a config makes available, by the name in its path."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.config.root import parse_config
from neighborwood.config.scenarios import STAND_IN, Dataset
from neighborwood.plan.level_folders import LEVELS, read_levels
from neighborwood.plan.published import FIGURE_DATASETS, is_published, missing_files
from neighborwood.plan.stand_ins import stand_in_for


class Plan:
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = parse_config(config)
        self.datasets = {
            name: Dataset(name, entry, self.config.seed)
            for name, entry in self.config.datasets.items()
            if entry is not None
        }
        stand_ins = filter(None, map(stand_in_for, self.datasets.values()))
        self.stand_ins = {dataset.name: dataset for dataset in stand_ins}
        variants = [one for dataset in self.datasets.values() for one in dataset.variants.values()]
        self.everything = self.datasets | self.stand_ins | {one.name: one for one in variants}
        self._levels: dict[tuple[str, str], Dataset] = {}

    def __getitem__(self, name: str) -> Dataset:
        parent, _, folder = name.partition("/by/")
        if not folder:
            return self.everything[name]
        # Until the levels are listed, the folder's name will do for planning.
        level = read_levels(Path(LEVELS.format(dataset=parent))).get(folder, folder)
        if (name, level) not in self._levels:
            self._levels[name, level] = self.everything[parent].at_level(folder, level)
        return self._levels[name, level]

    def levels(self, name: str, listing: Path) -> list[Dataset]:
        return [self[f"{name}/by/{folder}"] for folder in read_levels(listing)]

    def listed(self) -> list[Dataset]:
        """The datasets that are fitted, with the levels known so far in place of their entry."""
        return [leaf for name in self.datasets for leaf in self.known_leaves(name)]

    def known_leaves(self, name: str) -> list[Dataset]:
        listing = Path(LEVELS.format(dataset=name))
        if self[name].splits:
            return self.levels(name, listing)
        return [self[name], *self[name].variants.values()]

    def pattern(self, chosen: Callable[[Dataset], bool] = bool, whole: bool = False) -> str:
        """Matches the names of the chosen datasets and, unless `whole`, of their levels."""
        names = [
            re.escape(name) + ("(?:/by/[^/]+)?" if dataset.splits and not whole else "")
            for name, dataset in self.everything.items()
            if chosen(dataset)
        ]
        return f"(?:{'|'.join(names) or '(?!)'})"

    @property
    def by_default(self) -> list[str]:
        """The datasets of the default target."""
        own = [name for name, dataset in self.datasets.items() if not is_published(dataset)]
        return list(self.datasets) if self.config.reproduce else own

    @property
    def figures(self) -> list[str]:
        """The published figures whose entries have not been dropped."""
        return [name for name, needs in FIGURE_DATASETS.items() if set(needs) <= set(self.datasets)]

    def origin(self, *names: str) -> str:
        """What a result's name gets: nothing if the published data can be had, else a suffix."""
        return STAND_IN if self.missing_files(*names) else ""

    def missing_files(self, *names: str) -> list[Source]:
        """The published files that these datasets have not read yet and cannot get."""
        unread = [name for name in names if not Path("results", name, "audit.csv").exists()]
        return [source for name in unread for source in missing_files(self[name])]

    def refuse_names(self, targets: Iterable[str]) -> None:
        for name in set(targets) & set(self.datasets):
            raise InputError(f"The dataset name '{name}' is a target of the workflow. Rename it.")
