"""A first entry for a data file, guessed from its column names."""

import json
import re

import numpy as np
import pandas as pd

from neighborwood.config.files import Source
from neighborwood.read.table import Table, folded
from neighborwood.tidy.lookalikes import overlap

# The likeliest name first. Names are compared without case, spaces and underscores.
USUAL_NAMES = {
    "x": r"x gx px x(coord\w*|m|pos|utm) utm[xe] east(ing)?",
    "y": r"y gy py y(coord\w*|m|pos|utm) utm[yn] north(ing)?",
    "size": r"size dbh diam(eter)? (dbh|diam(eter)?|size)(\(?[cm]m\)?|\d+) (basal)?area girth "
    "gbh height",
    "species": r"species spp? sp(ecies)?(code|name) scientificname taxon(name|id)? latin",
    "plot": r"plot plot(id|name|no) quad(rat)? subplot site stand",
    "census": r"census censusid year",
    "id": r"stemid id (tree|plant|track)id tag tree",
    "individual": r"individual (tree|plant)id genet",
    "status": r"status",
    "date": r"exactdate date",
    "hom": r"hom pom",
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
    if re.match("quad|subplot", folded(roles.get("plot", [""])[0])) and not _have_own_origins(
        table, roles
    ):
        del roles["plot"]
    return roles


def _have_own_origins(table: Table, roles: dict[str, list[str]]) -> bool:
    """Quadrats may as well be the parts of one map."""
    if not all(axis in roles and table.is_numeric(roles[axis][0]) for axis in "xy"):
        return False
    places = pd.DataFrame({axis: table.numbers(roles[axis][0]) for axis in "xy"}).assign(stand=0)
    return overlap(places, table.keys(roles["plot"][0]))


def source_yaml(sources: list[Source]) -> str:
    def spelled(source: Source) -> str:
        keys = source.model_dump(exclude_defaults=True)
        pairs = ", ".join(f"{key}: {_yaml(value)}" for key, value in keys.items())
        return f"{{{pairs}}}" if len(keys) > 1 else _yaml(source.name)

    return spelled(sources[0]) if len(sources) == 1 else f"[{', '.join(map(spelled, sources))}]"


def records_columns(table: Table) -> dict[str, list[str]]:
    """Those of first records that lack their usual names."""
    usual = {"year": ["year", "eventDate"], "species": ["aliens", "species", "scientificName"]}
    patterns = {
        "year": r"first\w* \w*year\w* \w*date\w*",
        "species": USUAL_NAMES["species"] + r" \w*name",
    }
    found = {
        role: _matching(table, patterns[role])[:1]
        for role in usual
        if not any(map(table.has, usual[role]))
    }
    return {role: names for role, names in found.items() if names}


def starter_entry(sources: list[Source], table: Table) -> str:
    """The YAML of one entry, with comments where its user has to decide. `table` is the first's."""
    roles = guess_columns(table)
    lines = [
        f"plants: {source_yaml(sources)}",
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
    if folded(roles.get("size", [""])[0]) in ("girth", "gbh"):
        lines.append("size_factor: girth")
    if "size" not in roles:
        lines.append("size_exponent: none  # or name a size column above")
    lines += _response_lines(table, roles, len(sources))
    lines += [
        "kernel: exponential  # or a list to compare, such as [exponential, gaussian, power]",
        f"radius: {_radius(table, roles):g}  # in the unit of x and y; a list is compared too",
        "# covariates: []",
        "# groups: []",
        "# neighbor_classes: conspecific",
    ]
    return "\n".join(lines) + "\n"


def _response_lines(table: Table, roles: dict[str, list[str]], files: int) -> list[str]:
    for family, patterns in RESPONSES.items():
        if found := _matching(table, patterns):
            return [f"response: {_yaml(found[0])}", f"family: {family}"]
    lines = ["response: {derive: growth}  # or survival, or the name of a column", "family: normal"]
    is_long = "census" in roles and table.keys(roles["census"][0]).nunique() > 1
    if not is_long and max(files, len(roles.get("size", ()))) < 2:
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
