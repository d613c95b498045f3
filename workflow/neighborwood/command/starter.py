"""The config that `neighborwood init` writes."""

import json
import re
import textwrap
from pathlib import Path

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.read.tables import read_table
from neighborwood.tidy.guess import guess_columns, starter_entry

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


def _entry(file: Path) -> str:
    table = read_table(Source(path=str(file)), ["year", "aliens", "x", "y", "gx", "gy", "dbh"])
    is_mapped = {"x", "y", "size"} & set(guess_columns(table))
    if not is_mapped and (any(map(table.has, ["aliens", "year", "eventDate"]))):
        return _RECORDS.format(file=json.dumps(str(file)), columns=json.dumps(table.columns))
    return starter_entry(file)


def write_starter(config: Path, file: Path | None) -> None:
    if config.exists():
        raise InputError(f"{config} exists already. Edit it, or move it away and run this again.")
    # A plain stem such as `check` or `tables` could be the name of a target or a folder.
    name = "my_" + re.sub(r"\W+", "_", file.name.split(".")[0] if file else "stand")[:60]
    entry = textwrap.indent(_entry(file) if file else _STEM_MAP, "    ")
    config.write_text(f"{_HEAD}  {name}:\n{entry}", "utf-8")
