"""Traps and quadrats, and how they meet mapped plants or measured distances."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError, suggest
from neighborwood.read.table import folded
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.roster import Roster, start_roster
from neighborwood.tidy.rows import Rows, codes
from neighborwood.tidy.stems import read_sizes

_MANY_BARE = 0.25


def read_sites(rows: Rows) -> Roster:
    sites = start_roster(rows, "site")
    sizes = read_sizes(rows)
    sites.data = sites.data.assign(size=sizes.where(sizes > 0), individual=-1, census=0, stand=0)
    if species := rows.optional("species"):
        sites.data["species"] = species.labels()
    return sites


def identify_sites(sites: Roster) -> None:
    """Adds `unit`. Sites without an id are told apart by their place."""
    data = sites.data
    data["unit_name"] = data["id"]
    places = [data[axis] for axis in "xy" if axis in data]
    nameless = [place.where(data["id"].isna()) for place in places]
    data["unit"] = codes(data["plot"], data["id"], *nameless)
    identity, census = sites.rows.optional("site"), sites.rows.optional("census")
    if identity and places:
        visit = pd.Series(codes(data["unit"], census.keys() if census else data["census"]))
        spot = pd.Series(codes(*places)).where(sites.is_focal)
        identity.refuse(
            spot.notna() & (spot != spot.groupby(visit).transform("first")),
            "is a duplicate id: another row has it at other coordinates. Under `columns`, name "
            "the plot, or a key of several columns such as site: [transect, trap].",
        )


def _shared_roles(sites: Roster, plants: Roster) -> list[str]:
    """Sites must say which plot and census they belong to, wherever the plants do."""
    for role in ("plot", "census"):
        column = plants.rows.optional(role)
        if column and column.keys().nunique() > 1:
            sites.rows.required(role, f"because {plants.rows.files} has several")
    return sites.rows.shared_roles(plants.rows, "plot", "census")


def match_stands(sites: Roster, plants: Roster, faults: Faults) -> list[str]:
    """Gives sites the stand of their plants. Returns remarks."""
    roles = _shared_roles(sites, plants)
    if not roles:
        sites.data["stand"] = plants.data["stand"].iloc[0]
        return []
    for role in roles:
        column = sites.rows.required(role, "to match plants")
        ours, theirs = column.keys(), plants.rows.key([role]).unique()
        unknown = ~ours.isin(theirs)
        # A plot may have no source plants, but a census must have a map.
        if role == "plot" and not unknown.all():
            unknown &= ours.map(folded).isin([folded(name) for name in theirs])
        if unknown.any():
            nearest = suggest(str(ours[unknown].iloc[0]), theirs)
            column.refuse(unknown, f"is no {role} of {plants.rows.files}. {nearest}")
    ours = sites.rows.key(roles)
    stands = plants.data["stand"].groupby(plants.rows.key(roles)).first()
    bare = ~ours.isin(stands.index)
    sites.data["stand"] = ours.map(stands).fillna(stands.max() + 1 + pd.Series(codes(ours)))
    sites.data["stand"] = sites.data["stand"].astype(int)
    if bare.mean() > _MANY_BARE:
        problem = (
            f"has no plant in {plants.rows.files}, nor have {bare.mean():.0%} of the sites. Spell "
            "plots alike in both."
        )
        faults.ask(
            "unmatched_rows", sites.rows.required(roles[0], "to match plants").refuse, bare, problem
        )
    if bare.any():
        return [f"No plant is mapped in {', '.join(ours[bare].unique())}: sites there have none."]
    return []


def astray_remarks(sites: Roster, plants: Roster) -> list[str]:
    inside = [sites.data[axis].between(*plants.data[axis].agg(["min", "max"])) for axis in "xy"]
    if (inside[0] & inside[1]).mean() < 0.25 and len(plants.data) >= 20:
        return ["Most sites lie beyond the mapped plants. Do both use one unit and one origin?"]
    return []


def read_distances(pairs: Roster, sites: Roster) -> pd.DataFrame:
    """Adds `distance`. Returns the records of each site and pair that belong together."""
    column = pairs.rows.required("distance", "in `pairs`")
    distances = column.numbers()
    column.refuse(distances < 0, "is a negative distance.")
    pairs.data = pairs.data.assign(distance=distances, stand=0)
    pairs.leave_out(distances.isna(), "no distance")

    roles = [*_shared_roles(sites, pairs), "site"]
    ours, theirs = pairs.rows.key(roles), sites.rows.key(roles)
    for roster in (sites, pairs):
        site = roster.rows.required("site", "to join tables")
        site.refuse(site.keys().isna(), "names no site. Fill it in on every row.")
    site.refuse(
        ~ours.isin(theirs),
        f"is not in {sites.rows.files}. Spell it alike, or add it there without a response.",
    )
    plant = pairs.rows.optional("individual") or pairs.rows.optional("id")
    pairs.data["individual"] = codes(pairs.data["plot"], plant.keys()) if plant else ours.index
    if identity := pairs.rows.optional("id"):
        repeated = pd.Series(codes(ours, pairs.data["id"])).duplicated() & pairs.data["id"].notna()
        identity.refuse(repeated, "is a duplicate id at its site. Remove the repeat.")
    links = pd.DataFrame({"key": theirs, "site": np.arange(len(theirs))}).merge(
        pd.DataFrame({"key": ours, "pair": np.arange(len(ours))})
    )
    if not (distances > 0).any():
        raise InputError(f"{pairs.rows.files}, column '{column.name}': no distance is above zero.")
    return links[["site", "pair"]]
