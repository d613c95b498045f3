"""An entry's files, read once and arranged as records of plants, sites and pairs."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from neighborwood.base.checksums import checksum
from neighborwood.base.description import InputFile
from neighborwood.base.errors import InputError, suggest
from neighborwood.config.field_data import Columns
from neighborwood.config.files import Source
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.sources import on_disk
from neighborwood.read.table import Table, folded
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.file_parts import are_parts, named_after_file
from neighborwood.tidy.rows import BY_CENSUS, Roles, Rows

type Reader = Callable[[Source, Iterable[str]], Table]
_MANY_UNMATCHED, _FEWEST_UNMATCHED = 0.1, 5


def _listed(columns: Columns) -> Roles:
    return {role: [names] if isinstance(names, str) else names or [] for role, names in columns}


def _refuse_unmatched(rows: Rows, role: str) -> None:
    """Of the table that was joined last. A plant that it has in some census counts as matched."""
    column, part = rows.required(role, "to join tables"), rows.parts[-1]
    keys = rows.key([*["plot"] * (role != "species" and bool(rows.optional("plot"))), role])
    unmatched = ~keys.isin(keys[part.at >= 0]) & column.keys().notna()
    if unmatched.sum() >= max(_MANY_UNMATCHED * len(rows), _FEWEST_UNMATCHED):
        column.refuse(
            unmatched,
            f"is not in {part.table.name}, which lacks {unmatched.mean():.0%} of the rows. Spell "
            "them alike in both, and their plots too.",
        )


class Inputs:
    def __init__(self, settings: TidySettings, read: Reader) -> None:
        self.settings, self.faults = settings, Faults(settings.accept)
        given, usual = _listed(settings.columns), _listed(Columns())
        self._stated = {role: names for role, names in given.items() if names != usual[role]}
        # In {plot: site}, the column `site` is the plot and no longer a trap's id.
        # But in {id: [species, tag]}, the species is still that.
        claimed = [
            name
            for role, names in self._stated.items()
            for name in names
            if name and (len(names) == 1 or role not in ("id", "individual", "site"))
        ]
        taken = set(map(folded, [*claimed, settings.response_name])) - {"size", "x", "y"}
        self.roles = {
            role: [] if role in taken else names for role, names in given.items()
        } | self._stated

        expect = [name for names in given.values() for name in names if name]
        self._tables: dict[str, Table] = {}
        for source in settings.sources:
            if (key := source.model_dump_json()) not in self._tables:
                table = read(source, [*expect, settings.response_name])
                table = self._with_species(table) if source == settings.species_table else table
                role = {"species": "species", "plots": "plot"}.get(settings.files or "")
                if role and source in settings.plants:
                    table = named_after_file(table, next(iter(self.roles[role]), None) or role)
                repeated = any(table.name == other.name for other in self.tables)
                self._tables[key] = replace(table, name=source.url or key) if repeated else table

    def _with_species(self, table: Table) -> Table:
        """A species table may call its key `species`, whatever the map calls it."""
        name = next(iter(self.roles["species"]), None)
        if not name or table.has(name):
            return table
        renamed = table.source.model_copy(
            update={"rename": table.source.rename | {"species": name}}
        )
        return replace(table, source=renamed)

    def _with_traits(self, rows: Rows) -> Rows:
        source = self.settings.species_table
        return self._joined(rows, source, "species") if source else rows

    def _joined(self, rows: Rows, source: Source, *by: str) -> Rows:
        joined = rows.joined(self.table(source), *by)
        role = next(
            role
            for role in by
            if rows.optional(role) and Rows.stacked([self.table(source)], self.roles).optional(role)
        )
        self.faults.ask("unmatched_rows", _refuse_unmatched, joined, role)
        return joined

    @property
    def tables(self) -> list[Table]:
        return list(self._tables.values())

    def table(self, source: Source) -> Table:
        return self._tables[source.model_dump_json()]

    def refuse_absent_columns(self) -> None:
        known = [name for table in self.tables for name in table.columns if name]
        for role, names in self._stated.items():
            for name in filter(None, names):
                if not any(table.has(name) for table in self.tables):
                    self.faults.found.append(
                        f"{' and '.join(table.name for table in self.tables)}: no column '{name}', "
                        f"which `columns` gives as {role}. {suggest(name, known)}"
                    )
        self.faults.stop_if_any()

    def _are_parts(self, tables: list[Table]) -> bool:
        if self.settings.files or len(tables) == 1:
            return self.settings.files in ("species", "plots")
        has_all_sizes = all(
            table.has(name or "") for table in tables for name in self.roles["size"]
        )
        roles = self.roles | {role: self.roles[role][:1] for role in BY_CENSUS}
        return has_all_sizes and are_parts(tables, roles, bool(self.settings.derive))

    def plants(self) -> Rows:
        """A record for each stem and census."""
        tables = [self.table(source) for source in self.settings.plants]
        per_census, sizes = len(tables) if self._are_parts(tables) else 1, len(self.roles["size"])
        n_censuses = max(len(tables) // per_census, sizes)
        side_by_side = n_censuses > len(tables) // per_census
        if side_by_side and len(tables) > per_census:
            raise InputError(f"`columns` gives {n_censuses} sizes for {len(tables)} census files.")
        for role in BY_CENSUS:
            names = self.roles[role]
            whose = (
                side_by_side
                and role != "hom"
                and len(names) == 1
                and tables[0].has(names[0] or "?")
            )
            if whose or len(names) not in (0, 1, n_censuses):
                raise InputError(
                    f"{tables[0].name}: under `columns`, give {role} as a list with a column for "
                    f"each of the {n_censuses} censuses, or as null. It is now {names}."
                )
        rows = Rows.stacked(tables * n_censuses if side_by_side else tables, self.roles, per_census)
        if self.settings.coordinates:
            rows = self._joined(rows, self.settings.coordinates, "id", "individual")
        return self._with_traits(rows)

    def sites(self, source: Source) -> Rows:
        rows = Rows.stacked([self.table(source)], self.roles)
        if self.settings.site_coordinates:
            rows = self._joined(rows, self.settings.site_coordinates, "site")
        return self._with_traits(rows) if rows.optional("species") else rows

    def pairs(self, source: Source) -> Rows:
        rows = Rows.stacked([self.table(source)], self.roles)
        for plants in self.settings.plants:
            rows = self._joined(rows, plants, "id")
        return self._with_traits(rows)

    def provenance(self) -> list[InputFile]:
        described = []
        for table in self.tables:
            path = on_disk(table.source)
            sha256 = checksum(path) if path else None
            described.append(InputFile(table.name, table.source.url, sha256, len(table)))
        return described
