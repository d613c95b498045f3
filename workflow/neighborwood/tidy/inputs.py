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
from neighborwood.tidy.rows import BY_CENSUS, Roles, Rows

type Reader = Callable[[Source, Iterable[str]], Table]


def _listed(columns: Columns) -> Roles:
    return {role: [names] if isinstance(names, str) else names or [] for role, names in columns}


class Inputs:
    def __init__(self, settings: TidySettings, read: Reader) -> None:
        self.settings = settings
        given, usual = _listed(settings.columns), _listed(Columns())
        self._stated = {role: names for role, names in given.items() if names != usual[role]}
        # In {plot: site}, the column `site` is the plot and no longer a trap's id.
        claimed = [name for names in self._stated.values() for name in names if name]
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
        return rows.joined(self.table(source), "species") if source else rows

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
                    raise InputError(
                        f"{' and '.join(table.name for table in self.tables)}: no column '{name}', "
                        f"which `columns` gives as {role}. {suggest(name, known)}"
                    )

    def plants(self) -> Rows:
        """A record for each stem and census."""
        tables = [self.table(source) for source in self.settings.plants]
        n_censuses = max(len(tables), len(self.roles["size"]))
        side_by_side = n_censuses > len(tables)
        if side_by_side and len(tables) > 1:
            raise InputError(f"`columns` gives {n_censuses} sizes for {len(tables)} census files.")
        for role in BY_CENSUS:
            names = self.roles[role]
            whose = side_by_side and len(names) == 1 and tables[0].has(names[0] or "?")
            if whose or len(names) not in (0, 1, n_censuses):
                raise InputError(
                    f"{tables[0].name}: under `columns`, give {role} as a list with a column for "
                    f"each of the {n_censuses} censuses, or as null. It is now {names}."
                )
        rows = Rows.stacked(tables * n_censuses if side_by_side else tables, self.roles)
        if self.settings.coordinates:
            rows = rows.joined(self.table(self.settings.coordinates), "id", "individual")
        return self._with_traits(rows)

    def sites(self, source: Source) -> Rows:
        rows = Rows.stacked([self.table(source)], self.roles)
        if self.settings.site_coordinates:
            rows = rows.joined(self.table(self.settings.site_coordinates), "site")
        return self._with_traits(rows) if rows.optional("species") else rows

    def pairs(self, source: Source) -> Rows:
        rows = Rows.stacked([self.table(source)], self.roles)
        for plants in self.settings.plants:
            rows = rows.joined(self.table(plants), "id")
        return self._with_traits(rows)

    def provenance(self) -> list[InputFile]:
        described = []
        for table in self.tables:
            path = on_disk(table.source)
            sha256 = checksum(path) if path else None
            described.append(InputFile(table.name, table.source.url, sha256, len(table)))
        return described
