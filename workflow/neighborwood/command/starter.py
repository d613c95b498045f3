"""The config that `neighborwood init` writes."""

import json
import re
import textwrap
from pathlib import Path

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.read.formats import R_SUFFIXES
from neighborwood.read.tables import SeveralTablesError, read_table
from neighborwood.tidy.guess import (
    USUAL_NAMES,
    guess_columns,
    records_columns,
    source_yaml,
    starter_entry,
)

_HEAD = """\
# `neighborwood check` validates this file and its data. `neighborwood` then builds results/.
seed: 1
reproduce: false  # true adds the published studies to the default target

datasets:
  # The name is a target, and a folder of results/.
"""
_STEM_MAP = """\
plants: stems.csv  # a row a plant; the path starts from this folder
columns: {x: x, y: y, size: size}  # what your file calls them
response: growth  # a column; a plant without one is a neighbor only
family: normal  # or student_t, lognormal, bernoulli, binomial, poisson, negative_binomial
kernel: exponential  # or a list to compare, such as [exponential, gaussian, power]
radius: 10  # in the unit of x and y; a list is compared too
# covariates: [size]
# groups: [plot]
# neighbor_classes: conspecific
# by: species  # one model for each level of a column
"""
_RECORDS = """\
records: {file}  # yearly counts, or a list of species with the year of each first record
# Its columns: {columns}
# columns: {{year: year, aliens: aliens, natives: natives}}  # where yours differ
# native_total: 600  # all native species of the region; lets native records measure effort
# by: region  # in a list: a model for each level of a column
# model: [solow_costello, naive]
"""


def _entry(files: list[Path], part: str | None) -> str:
    keys = ("object" if file.suffix.lower() in R_SUFFIXES else "sheet" for file in files)
    sources = [
        Source.model_validate({"path": str(file), key: part})
        for file, key in zip(files, keys, strict=True)
    ]
    try:
        table = read_table(sources[0], [*USUAL_NAMES, "gx", "gy", "dbh", "sp", "year", "aliens"])
    except SeveralTablesError as error:
        raise InputError(f"{error.finding} Choose one, as in --table {error.tables[0]}.") from None
    own, is_mapped = records_columns(table), {"x", "y"} & set(guess_columns(table))
    is_dated = "year" in own or any(map(table.has, ["year", "eventDate", "aliens"]))
    is_bare = len([*filter(None, table.columns)]) == 1
    # A census without coordinates has its plants more than once, and their sizes.
    is_census = {"size", "id"} <= set(guess_columns(table))
    if is_mapped or is_census or len(files) > 1 or not (is_dated or is_bare):
        return starter_entry(sources, table)
    entry = _RECORDS.format(
        file=source_yaml(sources), columns=json.dumps([*filter(None, table.columns)])
    )
    guessed = json.dumps({role: names[0] for role, names in own.items()})
    return entry + f"columns: {guessed}  # guessed: check them\n" * bool(own)


def write_starter(config: Path, files: list[Path], part: str | None = None) -> None:
    if config.exists():
        raise InputError(f"{config} exists already. Edit it, or move it away and run this again.")
    # A plain stem such as `check` or `tables` could be the name of a target or a folder.
    name = "my_" + re.sub(r"\W+", "_", files[0].name.split(".")[0] if files else "stand")[:60]
    entry = textwrap.indent(_entry(files, part) if files else _STEM_MAP, "    ")
    config.write_text(f"{_HEAD}  {name}:\n{entry}", "utf-8")
