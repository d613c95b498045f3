"""A first entry for a data file, guessed from its column names."""

import json
import re
from pathlib import Path

import numpy as np

from neighborwood.config.files import Source
from neighborwood.read.table import Table, folded
from neighborwood.read.tables import read_table

# The likeliest name first. Names are compared without case, spaces and underscores.
USUAL_NAMES = {
    "x": r"x gx px x(coord\w*|m|pos|utm) utm[xe] east(ing)?",
    "y": r"y gy py y(coord\w*|m|pos|utm) utm[yn] north(ing)?",
    "size": r"size dbh diam(eter)? (dbh|diam(eter)?|size)(\(?[cm]m\)?|\d+) height",
    "species": r"species spp? sp(ecies)?code taxon latin",
    "plot": r"plot plot(id|name|no) site stand",
    "census": r"census censusid year",
    "id": r"stemid id (tree|plant)id tag tree",
    "individual": r"individual (tree|plant)id genet",
    "status": r"status",
    "date": r"exactdate date",
}
RESPONSES = {
    "normal": r"growth \w*growth\w* rgr increment",
    "bernoulli": r"surviv(ed|al) alive",
    "negative_binomial": r"seeds seedlings recruits count",
}
FORESTGEO_STATUS = "{alive: A, dead: [D, G], not_recruited: P, unmeasured: M}"


def _matching(table: Table, patterns: str) -> list[str]:
    for pattern in patterns.split():
        if found := [name for name in table.columns if re.fullmatch(pattern, folded(name))]:
            return found
    return []


def _yaml(value: str | list[str]) -> str:
    if isinstance(value, list):
        return _yaml(value[0]) if len(value) == 1 else f"[{', '.join(map(_yaml, value))}]"
    special = value.lower() in ("yes", "no", "on", "off", "true", "false", "null")
    return value if re.fullmatch(r"[A-Za-z][\w./]*", value) and not special else json.dumps(value)


def guess_columns(table: Table) -> dict[str, list[str]]:
    """Only size may have several columns, one for each census."""
    roles: dict[str, list[str]] = {}
    for role, patterns in USUAL_NAMES.items():
        found = _matching(table, patterns)[: None if role == "size" else 1]
        if found and found not in roles.values():
            roles[role] = found
    return roles


def starter_entry(path: Path) -> str:
    """The YAML of one entry, with comments where its user has to decide."""
    table = read_table(Source(path=str(path)), [*USUAL_NAMES, "gx", "gy", "dbh", "sp"])
    roles = guess_columns(table)
    lines = [
        f"plants: {_yaml(str(path))}",
        f"# Its columns: {_yaml([*filter(None, table.columns)])}",
    ]
    mapping = [f"  {role}: {_yaml(names)}" for role, names in roles.items()]
    mapping += [f"  {axis}: {axis}  # name this coordinate" for axis in "xy" if axis not in roles]
    if len(roles.get("size", ())) > 1:
        mapping = [line for line in mapping if not line.startswith(("  status", "  date"))]
        mapping += [f"  {role}: null" for role in ("status", "date") if roles.pop(role, None)]
    lines += ["columns:  # guessed: check them", *mapping]
    if "status" in roles:
        codes = sorted(table.keys(roles["status"][0]).dropna().unique())
        start = "" if set(codes) <= set("ADGPM") else "# "
        lines.append(f"{start}status: {FORESTGEO_STATUS}  # the file has {_yaml(codes[:12])}")
    if "size" not in roles:
        lines.append("size_exponent: none  # or name a size column above")
    lines += _response_lines(table, roles)
    lines += [
        "kernel: exponential  # or a list to compare, such as [exponential, gaussian, power]",
        f"radius: {_radius(table, roles):g}  # in the unit of x and y; a list is compared too",
        "# covariates: []",
        "# groups: []",
        "# neighbor_classes: conspecific",
    ]
    return "\n".join(lines) + "\n"


def _response_lines(table: Table, roles: dict[str, list[str]]) -> list[str]:
    for family, patterns in RESPONSES.items():
        if found := _matching(table, patterns):
            return [f"response: {_yaml(found[0])}", f"family: {family}"]
    lines = ["response: {derive: growth}  # or survival, or the name of a column", "family: normal"]
    is_long = "census" in roles and table.keys(roles["census"][0]).nunique() > 1
    if not is_long and len(roles.get("size", ())) < 2:
        lines.append("# Growth needs a later census: plants: [first.csv, second.csv]")
    if "date" not in roles and not is_long:
        lines.append("# interval: 5  # required: the years between censuses")
    if "status" not in roles:
        lines.append("# vanished: dead  # or unmeasured: a plant that the next census lacks")
    return lines


def _radius(table: Table, roles: dict[str, list[str]]) -> float:
    """A round radius that holds about 40 plants, and leaves most of the plot focal."""
    if not all(axis in roles and table.is_numeric(roles[axis][0]) for axis in "xy"):
        return 10
    x, y = (table.numbers(roles[axis][0]) for axis in "xy")
    plots = table.keys(roles["plot"][0]) if "plot" in roles else np.zeros(len(table))
    places = x.to_frame("x").assign(y=y).groupby(plots)
    sides = places.max() - places.min()
    holds_enough = np.sqrt(40 / np.pi * sides.prod(axis=1) / places.size()).median()
    return float(f"{min(holds_enough, sides.min(axis=1).median() / 6):.1g}") or 10
