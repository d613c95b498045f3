"""An entry of first records, and the model of each of its scenarios."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, model_serializer, model_validator

from neighborwood.base.errors import suggest
from neighborwood.config.base import OneOrMore, Strict, Sweep
from neighborwood.config.field_data import Filter
from neighborwood.config.files import Source, Text
from neighborwood.config.priors import PriorText, parse_prior

ModelName = Literal["native_proportion", "solow_costello", "naive", "published"]
MODEL_NAMES: tuple[str, ...] = get_args(ModelName)
MODELS_OF_NATIVES = ("native_proportion", "published")
POSITIVE_PARAMETERS = ("initial_stock", "growth_lag", "dispersion", "smooth_sd", "detectability_sd")
_PARAMETERS = (
    *("log_rate", "trend", "coef", "detection_logit", "detection_trend", "detection_coef"),
    *("detectability_by_size", "detectability_drift"),
    *POSITIVE_PARAMETERS,
)
MOST_YEARS = 2_000
MOST_SPECIES = 1_000_000

Year = Annotated[int, Field(ge=1, le=9999)]
NativeTotal = Annotated[int, Field(ge=1, le=10 * MOST_SPECIES)]
VariantName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")]


class RecordColumns(Strict):
    year: Text = "year"
    """The year of the counts, or the date of a species' first record. `eventDate` is known too."""
    aliens: Text = "aliens"
    """The number of alien species first recorded in the year."""
    natives: Text = "natives"
    """The number of native species first recorded in the year."""
    species: Text = "species"
    """In a list of species, the name. `scientificName` and `taxonID` are known too."""
    status: Text | None = "status"
    """In a list of species, native or alien. `establishmentMeans` is known too. If it is absent
    or `null`, all are alien."""


class StatusCodes(Strict):
    alien: OneOrMore[Text] = Field(
        default=[
            "alien",
            "introduced",
            "non-native",
            "nonnative",
            "non-indigenous",
            "exotic",
            "invasive",
            "introducedAssistedColonisation",
        ]
    )
    """What marks an alien species, in any letter case."""
    native: OneOrMore[Text] = Field(
        default=["native", "indigenous", "endemic", "nativeReintroduced", "nativeEndemic"]
    )
    """What marks a native species."""
    ignore: OneOrMore[Text] = Field(default=[])
    """What marks a species to leave out, such as `cryptogenic`. They are listed in the audit."""


class HistoryDesign(Strict):
    """A history of introductions and surveys to simulate."""

    years: tuple[Year, Year]
    """The first and the last year."""
    natives: int = Field(ge=0, le=MOST_SPECIES)
    """Native species waiting to be found at the start."""
    initial_stock: int = Field(default=0, ge=0, le=MOST_SPECIES)
    """Alien species waiting to be found at the start."""
    log_rate: float
    """The log of the mean number of introductions in the first year."""
    trend: float
    """The change of that log in a year."""
    survey_share: PositiveFloat = Field(default=0.6, le=1)
    """The share of years with a survey."""
    chance: tuple[PositiveFloat, PositiveFloat] = (0.004, 0.04)
    """The least and greatest chance that a survey finds a waiting species."""
    first_chance: NonNegativeFloat | None = Field(default=None, le=1)
    """That chance in the first year, if the series opens with a checklist."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        span = self.years[1] - self.years[0]
        if not 0 < span < MOST_YEARS:
            raise ValueError(f"years must be [first, last], at most {MOST_YEARS} years in all.")
        if not self.chance[0] <= self.chance[1] <= 1:
            raise ValueError("chance must be [least, greatest], at most 1.")
        if self.log_rate + max(0, self.trend * span) > 10:
            raise ValueError("log_rate and trend give over 20,000 introductions in a year.")
        return self


class RecordsOptions(Strict):
    """`published` ignores all of these, and `naive` those about detection and the stock."""

    introductions: Literal["smooth", "exponential", "linear", "constant"] = "smooth"
    """How the mean number of introductions changes with time. A `smooth` rate can rise, level off
    and fall, and is exponential where that suffices."""
    source_pool: NativeTotal | None = None
    """How many species could ever arrive, those that have included. The rate falls as they do."""
    covariates: OneOrMore[Text] = Field(default=[])
    """Yearly columns, such as trade, that multiply introductions by exp(coef · value)."""
    introductions_began: Year | None = None
    """The first year in which aliens could arrive, where that is known. No stock is estimated."""
    initial_stock: Literal["estimated", "none"] | None = None
    """Aliens waiting at the start. By default estimated, except with `population_growth`."""
    detectability: Literal["yearly", "equal", "drifting"] = "yearly"
    """In `native_proportion`, how readily a survey finds an alien, relative to a native: varying
    from year to year, always `equal`, or varying about a steady drift."""
    detection: Literal["constant", "trend"] = "constant"
    """In `solow_costello`, whether the logit of detection changes with time."""
    effort: OneOrMore[Text] = Field(default=[])
    """In `solow_costello`, yearly columns on which the logit of detection depends."""
    population_growth: bool = False
    """In `solow_costello`, whether a species gets easier to find as its population grows."""
    family: Literal["poisson", "negative_binomial"] | None = None
    """Of yearly counts: by default negative binomial in `solow_costello`, Poisson in `naive`."""
    priors: dict[str, PriorText] = Field(default_factory=dict)
    """Priors by parameter, such as `trend: "normal(0, 0.02)"`."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.introductions_began is not None and self.initial_stock == "estimated":
            raise ValueError("with introductions_began there is no initial_stock to estimate.")
        for key in ("covariates", "effort"):
            if len(set(getattr(self, key))) < len(getattr(self, key)):
                raise ValueError(f"{key} names a column twice.")
        for name, text in self.priors.items():
            if name.partition("[")[0] not in _PARAMETERS:
                raise ValueError(f"there is no parameter '{name}'. {suggest(name, _PARAMETERS)}")
            if name not in POSITIVE_PARAMETERS and parse_prior(text).positive:
                raise ValueError(f"{name} may be negative, so its prior cannot be {text}.")
        return self


class Variant(RecordsOptions):
    model: ModelName
    """The model that this variant starts from. Keys that it leaves out are the entry's."""

    @model_serializer(mode="wrap")
    def _only_given_keys(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}


class RecordsModel(RecordsOptions):
    """The model of one scenario."""

    model: ModelName
    native_total: NativeTotal | None = None
    forecast_years: int = 10


class RecordsData(Strict):
    """The keys that decide the tidy series."""

    records: Source | None = None
    """Yearly counts (year, aliens and, optionally, natives) or a list of species (species, year
    and, optionally, status). Rows may come in any order. A missing year had no records."""
    simulate_records: HistoryDesign | None = None
    """A simulated history, in place of `records`."""
    columns: RecordColumns = RecordColumns()
    """The file's names for these columns, where they differ."""
    status: StatusCodes = StatusCodes()
    """The values of the status column."""
    keep: Filter = Field(default_factory=dict)
    """Conditions by column that a row of a list must meet, such as `{kingdom: Plantae}`."""
    date_ranges: Literal["first_to_last", "uncertain"] = "first_to_last"
    """What a date such as `1854/2025` means: the first and the last record, or the years within
    which the first was made."""
    by: Text | None = None
    """A column of a list, such as region, taxon or pathway. Each level gets a model of its own."""
    min_records: int = Field(default=20, ge=2)
    """Under `by`, levels with fewer first records of aliens are skipped and listed."""
    years: tuple[Year, Year] | None = None
    """The span, [first, last]; by default the file's. Earlier records count as already discovered.
    A file of counts with no year column needs this, and a row for each year."""
    yearly: Source | None = None
    """A table of covariates and effort by year, if they are not in `records`."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.records is None) == (self.simulate_records is None):
            raise ValueError("give either records or simulate_records.")
        if self.years and not 0 < self.years[1] - self.years[0] < MOST_YEARS:
            raise ValueError(f"years must be [first, last], at most {MOST_YEARS} years in all.")
        return self


class RecordsEntry(RecordsData, RecordsOptions):
    model: Sweep[str] | None = None
    """`native_proportion` (the default with `native_total`), `solow_costello` (the default
    without), `naive`, `published`, or the name of a variant. A list is swept."""
    native_total: Sweep[NativeTotal] | None = None
    """The number of native species in the region, recorded or not. A list is swept."""
    variants: dict[VariantName, Variant] = Field(default_factory=dict)
    """Named models for `model` to list, such as `rising: {model: solow_costello, detection:
    trend}`. Without `model`, all are fitted beside the default."""
    forecast_years: int = Field(default=10, ge=1, le=100)
    """For how many years after the last to predict records."""

    @model_validator(mode="after")
    def _models_can_be_fitted(self) -> Self:
        for name in set(self.variants) & set(MODEL_NAMES):
            raise ValueError(f"a variant cannot be called {name}, which is a model's name.")
        known = [*MODEL_NAMES, *self.variants]
        for name in self.model_names:
            if name not in known:
                raise ValueError(f"unknown model '{name}'. {suggest(name, known)}")
            if self._uses_natives(name) and self.by:
                raise ValueError(
                    f"each level of {self.by} has a native pool of its own. For model {name}, give "
                    "each an entry, with `keep` and its native_total."
                )
            if self._uses_natives(name) and not self.native_total:
                raise ValueError(f"model {name} needs native_total, the size of the native pool.")
        models = [self.scenario_model(**swept) for swept in self.swept_values()]
        if all(model.model != "solow_costello" for model in models):
            for key in ("detection", "effort", "population_growth"):
                if getattr(self, key) != RecordsOptions.model_fields[key].default:
                    raise ValueError(f"{key} applies only to solow_costello. List it under model.")
        if self.detectability != "yearly" and all(m.model != "native_proportion" for m in models):
            raise ValueError("detectability applies only to native_proportion.")
        return self

    @property
    def model_names(self) -> list[str]:
        default = "native_proportion" if self.native_total else "solow_costello"
        return list(dict.fromkeys(self.model or [default, *self.variants]))

    def _uses_natives(self, name: str) -> bool:
        return (self.variants[name].model if name in self.variants else name) in MODELS_OF_NATIVES

    @property
    def drivers(self) -> list[str]:
        """The yearly columns that any of the models uses."""
        models = [self.scenario_model(model=name) for name in self.model_names]
        return sorted({name for model in models for name in (*model.covariates, *model.effort)})

    def tidy_settings(self) -> dict[str, Any]:
        """An entry with the same tidy series, which no change of priors or sweeps alters."""
        data = self.model_dump(mode="json", include=set(RecordsData.model_fields))
        return data | {"covariates": self.drivers}

    def swept_values(self) -> list[dict[str, Any]]:
        """For each scenario, the sweepable keys that apply to it, in the order of its name."""
        totals = [{"native_total": total} for total in dict.fromkeys(self.native_total or ())]
        return [
            {"model": name} | total
            for name in self.model_names
            for total in (totals if self._uses_natives(name) else [{}])
        ]

    def scenario_model(self, **swept: Any) -> RecordsModel:
        """The model at the given swept values, and at the first value of the other swept keys."""
        name = swept.get("model", self.model_names[0])
        chosen = {key: getattr(self, key) for key in RecordsOptions.model_fields} | {"model": name}
        if name in self.variants:
            variant = self.variants[name]
            chosen |= variant.model_dump()
            chosen["priors"] = self.priors | variant.priors
        if chosen["model"] == "published":
            chosen = {"model": "published", "introductions": "exponential"}
        if self.native_total and self._uses_natives(name):
            chosen["native_total"] = swept.get("native_total", self.native_total[0])
        return RecordsModel(**chosen, forecast_years=self.forecast_years)
