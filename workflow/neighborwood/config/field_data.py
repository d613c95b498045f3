"""The keys of a stem-map entry that describe the data."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PositiveFloat,
    PositiveInt,
    Tag,
    model_validator,
)

from neighborwood.config.base import OneOrMore, Strict
from neighborwood.config.boundary import Boundary
from neighborwood.config.files import Source, Text

SPECIES_DISTANCE = "species_distance"
BY_SPECIES = ("conspecific", "conspecific_and_total")
Meaning = Literal["dead", "not_recruited", "unmeasured"]
Oddity = Literal[
    "unmatched_rows",
    "overlapping_levels",
    "outlying_plants",
    "bare_ground",
    "size_thresholds",
    "shrinking",
    "size_jumps",
    "new_ids",
    "stated_interval",
    "odd_intervals",
    "two_values",
]


class Columns(Strict):
    """What the files call each column, where that is not the key itself. Letter case and stray
    spaces do not matter. `null` ignores a column that has a key's name but another meaning."""

    x: Text = "x"
    """The first coordinate, in the radius's unit."""
    y: Text = "y"
    """The second coordinate."""
    size: OneOrMore[Text] | None = Field(default=["size"])
    """A plant's size. A list has a column for each census, in order."""
    species: Text | None = "species"
    """A plant's species, or that of the seeds or seedlings counted at a site."""
    plot: OneOrMore[Text] | None = Field(default=["plot"])
    """The separately mapped plot. Neighbors never cross plots. A list is one key."""
    census: Text | None = "census"
    """In a table with a row for each plant or site and census: the census's number, year or date.
    Neighbors never cross censuses."""
    id: OneOrMore[Text] | None = Field(default=["id"])
    """What identifies a stem within its plot. A list is one key."""
    individual: OneOrMore[Text] | None = Field(default=["individual"])
    """What the stems of one plant share. They are no neighbors of each other. A list is one key."""
    status: OneOrMore[Text | None] | None = Field(default=["status"])  # type: ignore[assignment]
    """Whether a stem is alive; see the key `status`. A list has a column, or `null`, for each
    census."""
    date: OneOrMore[Text] | None = Field(default=["date"])
    """When a stem was measured: a date, a year or a day number. A list has one for each census."""
    hom: OneOrMore[Text] | None = Field(default=["hom"])
    """The height at which a stem was measured. Where it changed, there is no growth. A list has one
    for each census."""
    site: OneOrMore[Text] | None = Field(default=["site"])
    """What identifies a trap or quadrat within its plot. A list is one key."""
    distance: Text = "distance"
    """In `pairs`, the distance from the site to the plant."""


class StatusCodes(Strict):
    """The codes in the status column, in any letter case. Any other code is refused."""

    alive: OneOrMore[Text] = Field(default=["alive", "live", "living"])
    """Alive, whether or not it has a size."""
    dead: OneOrMore[Text] = Field(default=["dead"])
    """Dead or gone."""
    not_recruited: OneOrMore[Text] = Field(default_factory=list)
    """Not yet large enough to be recorded."""
    unmeasured: OneOrMore[Text] = Field(default_factory=list)
    """Missed, so that its fate is unknown."""


class Derived(Strict):
    """A response worked out from consecutive censuses."""

    derive: Literal["growth", "relative_growth", "survival"]
    """`growth` is the change in size a year, `relative_growth` that in log size. `survival` is
    modeled as a yearly probability, raised to the length of the interval."""


class Condition(Strict):
    """What a column must hold. A plain value or list stands for `is`."""

    one_of: OneOrMore[Text] | None = Field(default=None, alias="is")
    """One of these values."""
    none_of: OneOrMore[Text] | None = Field(default=None, alias="not")
    """None of these values."""
    min: float | None = None
    """This number or more."""
    max: float | None = None
    """This number or less."""
    above: float | None = None
    """More than this number."""
    below: float | None = None
    """Less than this number."""
    at: Literal["start", "end", "both"] | None = None
    """With a derived response, at which of an interval's censuses a focal plant must meet it. By
    default the start. In growth, the end too, for `not` and where only the end can fail."""

    model_config = Strict.model_config | {"serialize_by_alias": True}


class Origin(Strict):
    """Where each quadrat's own x and y start from. Give `x` and `y`, or `code`."""

    x: Text | None = None
    """A column that is added to x."""
    y: Text | None = None
    """A column that is added to y."""
    code: Text | None = None
    """A column such as 0712: the quadrat's place along x, and in two digits that along y."""
    times: PositiveFloat = 1
    """What those are multiplied by first, such as a quadrat's width."""

    @model_validator(mode="after")
    def _is_one_form(self) -> Self:
        if (bool(self.x), bool(self.y), not self.code) not in ((True,) * 3, (False,) * 3):
            raise ValueError("give the columns x and y, or code.")
        return self


class Polar(Strict):
    """Places as seen from each plot's center, in place of x and y."""

    azimuth: Text = "azimuth"
    """The column of directions, clockwise from north."""
    distance: Text = "distance"
    """The column of horizontal distances."""
    full_circle: PositiveFloat = 360
    """360 for degrees, and 400 for gon."""


class Units(Strict):
    """Names of units, for axes and reports. Nothing is converted."""

    distance: str | None = None
    """Of coordinates, distances and radii."""
    size: str | None = None
    """Of plant sizes."""
    response: str | None = None
    """Of the response. Growth derived from censuses has the unit of size, a year."""


def _as_condition(given: Any) -> Any:
    return given if isinstance(given, dict | Condition) else {"is": given}


type Filter = dict[Text, Annotated[Condition, BeforeValidator(_as_condition)]]
type Response = Annotated[
    Annotated[Text, Tag("column")] | Annotated[Derived, Tag("derived")],
    Discriminator(lambda given: "derived" if isinstance(given, dict | Derived) else "column"),
]


class FieldData(Strict):
    plants: OneOrMore[Source] = Field(default_factory=list)
    """The stem map. A list has a file for each census, in order, or for each species or plot."""
    files: Literal["censuses", "species", "plots"] | None = None
    """What each of several `plants` is. By default their columns tell, or you are asked. A file
    without a column for its species or plot is named after itself."""
    sites: Source | None = None
    """Traps or quadrats, where the response was measured there and not on the plants."""
    pairs: Source | None = None
    """Where nothing is mapped: a row for each site and plant near it, with their distance. The
    plant's size is in this table, or in `plants` under the same id."""
    coordinates: Source | None = None
    """Coordinates and other lasting columns of the plants, by `id` or by `individual`."""
    site_coordinates: Source | None = None
    """Coordinates and other lasting columns of the sites, by `site`."""
    species_table: Source | None = None
    """A row for each species. Its columns, such as traits, serve wherever a plant's do."""
    species_distances: Source | None = None
    """A square table of distances, such as a phylogeny's, with the species in its first column and
    as its headers. See `neighbor_weights`."""
    columns: Columns = Columns()
    """The names of columns, where they differ from the usual ones."""
    units: Units = Units()
    """Names of units."""
    origin: Origin | None = None
    """Where x and y are measured within quadrats of one map."""
    polar: Polar | None = None
    """Where plants were mapped by azimuth and distance."""
    size_factor: OneOrMore[PositiveFloat | Literal["girth"]] = Field(default_factory=list)
    """What sizes are multiplied by, or a list with one for each census. `girth` divides by π."""
    accept: OneOrMore[Oddity] = Field(default_factory=list)
    """Oddities of the data that are no mistakes. A run that stops at one names it."""

    response: Response
    """A column, or `{derive: growth}` and the like. A plant without one is a neighbor only."""
    response_codes: dict[Text, float | None] = Field(default_factory=dict)
    """The number for each word of a response column, such as `{alive: 1, dead: 0, lost: null}`."""
    exposure: OneOrMore[PositiveFloat | str] = Field(default_factory=list)
    """Columns or numbers whose product multiplies the mean of a count, such as area and days."""
    trials: PositiveInt | str | None = None
    """The column of a binomial response's trials, or their number."""
    interval: OneOrMore[PositiveFloat | str] = Field(default_factory=list)
    """Years since the census before, where there are no dates: a number or a column, or a list
    with one for each interval. With a `bernoulli` response column, the years that 1 survived."""
    status: StatusCodes = StatusCodes()
    """What the codes in the status column mean."""
    zero_size: Meaning | None = None
    """What a size of 0 means, where no status says. Before a stem's first size, `dead` means not
    yet recruited."""
    vanished: Literal["dead", "unmeasured"] | None = None
    """What it means that a living stem has no row, or neither size nor status, at the next
    census."""
    per: Literal["stem", "individual"] = "stem"
    """`individual` gives one response for all stems of a plant, which survives if any does."""
    individual_size: Literal["basal_area", "sum", "largest"] = "basal_area"
    """How `per: individual` combines sizes. `basal_area` is the root of the summed squares."""
    shared_coordinates: Literal["ask", "separate_plants"] = "ask"
    """`separate_plants` says that rows at one spot are different plants, though of one species."""

    focal: Filter = Field(default_factory=dict)
    """Conditions by column that a focal plant or site must meet, such as
    `{species: litu, size: {min: 100}, response: {min: -5, max: 40}}`. Others stay neighbors."""
    neighbors: Filter = Field(default_factory=dict)
    """Conditions by column that a neighbor must meet."""
    by: Text | None = None
    """A column of the focal plants. Each of its levels gets a model of its own."""
    min_focal: int = Field(default=20, ge=2)
    """The fewest responses worth a model. Under `by`, levels with fewer are skipped and listed."""
    boundary: Boundary = "auto"
    """Plants nearer to it than the largest radius are neighbors only. `auto` is the convex hull of
    each plot's plants, refused if the plot looks concave; `hull` accepts it even so. `none`
    makes no edge correction. A single shape holds for every plot. In seed rain nothing is
    trimmed: it outlines the mapped ground."""
    edges: Literal["buffer", "allow"] = "buffer"
    """`allow` keeps the plants near the boundary as focal, and gives the unmapped part of their
    neighborhood the plot's mean density of neighbors."""

    covariates: OneOrMore[Text] = Field(default_factory=list)
    """Columns, each as `name`, `log(name)` or `categorical(name)`. Text is categorical anyway.
    Of these, `quadratic(x)` and `smooth(x)` are curves, `a:b` is an interaction, and `x | year` a
    slope that varies by a group. Each brings its plain terms along."""
    size_covariate: bool = True
    """Whether a derived response gets log size as a covariate, if `covariates` has no size."""
    groups: OneOrMore[Text] = Field(default_factory=list)
    """Columns whose levels get partially pooled intercepts. `plot:year` is an interaction."""
    habitat: Literal["estimated", "none"] = "estimated"
    """`estimated` allows for patches of good and poor ground wherever responses have coordinates,
    and widens intervals to what blocks of the map, or whole plots, show."""
    structure: Literal["implied", "stated"] = "implied"
    """`implied` adds what the design calls for: intercepts for plots and their census intervals;
    intercepts, size slopes and scatter by focal species; scatter by size for derived growth; and in
    seed rain, maturation and seed from off the map."""
    repeat_intercepts: bool | None = None
    """Whether plants or sites that were measured repeatedly get intercepts. By default they do,
    except in survival: a plant dies only once."""
    species_intercepts: bool = True
    """Whether several focal species get intercepts. Under `structure: stated` they do only with
    conspecific classes."""
    neighbor_classes: Text | None = None
    """`conspecific` for separate conspecific and heterospecific effects,
    `conspecific_and_total` for a conspecific effect on top of that of all, or a column of the
    plants, for an effect of each of its levels."""
    neighbor_weights: OneOrMore[Text] = Field(default_factory=list)
    """Further sums of all neighbors, each with an effect. A neighbor is weighted by its `trait`,
    by `difference(trait)` or `absolute_difference(trait)` to the focal plant, or by
    `species_distance`."""
    species_pairs: bool = False
    """Whether each neighbor species has a partially pooled effect on each focal species."""
    larger_only: bool = False
    """Whether only neighbors larger than the focal plant count."""
    conspecific_only: bool = False
    """Whether only plants of the focal species count, as for seeds of several species."""
    effect_varies_by: Text | None = None
    """A column of the focal plants, such as `species`, by which crowding effects vary."""
    effect_depends_on: OneOrMore[Text] = Field(default_factory=list)
    """What makes a focal plant more or less sensitive to crowding, such as
    `[log(size), wood_density, log(abundance)]`. Each is a covariate too."""
    fecundity_covariates: OneOrMore[Text] = Field(default_factory=list)
    """In seed rain: columns of the plants that multiply their seed, each as `name`, `log(name)` or
    `categorical(name)`."""
    maturation: bool | None = None
    """In seed rain: whether the chance of bearing seed rises with size. By default it does where
    sites have sources of different sizes. See `structure`."""
    mature: Text | None = None
    """In seed rain: a column of the plants that says whether each bears seed. Empty is unknown."""
    sigma_scales_with_size: bool | None = None
    """Whether the residual spread is a power of the focal plant's size. See `structure`."""
    least_distance: PositiveFloat | None = None
    """The `power`, `lognormal` and `exponential_power` kernels treat nearer neighbors as this far
    away. By default a tenth of the median distance from a mapped plant to the next spot with one,
    or the smallest measured distance above zero."""

    @model_validator(mode="after")
    def _tables_fit_together(self) -> Self:
        on_sites = self.sites is not None
        derived = isinstance(self.response, Derived)
        faults = {
            "name the stem map under `plants`, or give `sites` and `pairs`.": not (
                self.plants or self.pairs
            ),
            "`pairs` and `site_coordinates` need a `sites` table.": not on_sites
            and (self.pairs or self.site_coordinates),
            "with `sites`, the response is one of their columns.": on_sites and derived,
            "with `sites`, `plants` is one file; give it a census column.": on_sites
            and len(self.plants) > 1
            and self.files not in ("species", "plots"),
            "several size columns need a derived response, or one file each.": not derived
            and len(self.columns.size or ()) > max(len(self.plants), 1),
            "`per: individual` does not apply to sites.": on_sites and self.per == "individual",
            "measured `pairs` have no coordinates and no boundary.": self.pairs
            and (self.coordinates or not isinstance(self.boundary, str)),
            "`conspecific_only` leaves no heterospecific class.": self.conspecific_only
            and self.tells_conspecifics,
            "`conspecific_only` leaves no other species to pair with.": self.conspecific_only
            and self.species_pairs,
            f"`{SPECIES_DISTANCE}` needs a table: give `species_distances`.": SPECIES_DISTANCE
            in self.neighbor_weights
            and not self.species_distances,
            "`neighbor_weights` names one twice.": len(set(self.neighbor_weights))
            < len(self.neighbor_weights),
            "`species_pairs` needs a map, and not measured `pairs`.": self.species_pairs
            and self.pairs,
            "`edges: allow` needs a map with a boundary, and neighbors that count alike for all: "
            "no `larger_only`, `neighbor_weights` or `species_pairs`.": self.edges == "allow"
            and (
                self.pairs
                or self.boundary == "none"
                or self.larger_only
                or self.neighbor_weights
                or self.species_pairs
            ),
            "`response_codes` are for a response column.": derived and self.response_codes,
        }
        for message, applies in faults.items():
            if applies:
                raise ValueError(message)
        return self

    @property
    def tells_conspecifics(self) -> bool:
        return self.neighbor_classes in BY_SPECIES

    @property
    def sources(self) -> list[Source]:
        """Every file that the entry reads."""
        others = (self.coordinates, self.sites, self.site_coordinates, self.pairs)
        return [*self.plants, *filter(None, (*others, self.species_table, self.species_distances))]

    @property
    def trims_edges(self) -> bool:
        """Whether the largest radius decides which plants or sites are focal."""
        if isinstance(self.boundary, str):
            return self.boundary != "none" and self.pairs is None
        return True
