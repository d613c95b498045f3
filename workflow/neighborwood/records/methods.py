"""The methods of a records entry: the equations, priors and sources that were really used."""

from neighborwood.page.parts import Bullets, Equations, Part
from neighborwood.page.wording import counted
from neighborwood.records.findings import RecordsFit
from neighborwood.records.process import RECENT_YEARS
from neighborwood.records.sampler import PAST_GROWTH
from neighborwood.records.series import Series
from neighborwood.records.waves import MEMORY_YEARS

_BELMAKER = "Belmaker et al. 2009. Ecology 90:1134."
_BUBA = "Buba et al. 2024. Global Ecology and Biogeography. doi:10.1111/geb.13859."
_REFERENCES = {
    "native_proportion": [_BELMAKER],
    "published": [_BELMAKER, _BUBA],
    "solow_costello": ["Solow & Costello 2004. Ecology 85:1822."],
}
_SHAPES = {
    "smooth": "exp(log_rate + trend · t + smooth[t])",
    "constant": "exp(log_rate)",
    "exponential": "exp(log_rate + trend · t)",
    "linear": "exp(log_rate) · (1 + (exp(trend · T) − 1) · t / T), T being the last t",
}


def sources_of(fit: RecordsFit) -> list[str]:
    has_drivers = bool(fit.settings["covariates"] or fit.settings["effort"])
    return _REFERENCES.get(fit.model, []) + [_BUBA] * has_drivers


def data_paragraph(series: Series) -> str:
    counts = series.counts
    found = counted(int(counts["aliens"].sum()), "alien")
    if "natives" in counts:
        found += f" and {counted(int(counts['natives'].sum()), 'native')}"
    text = (
        f"We analyzed the first records of {found} from {counts.index[0]} to {counts.index[-1]}, "
        f"in {series.file}. Years without an entry were taken to have no records."
    )
    if series.earlier_aliens or series.earlier_natives:
        text += (
            f" Earlier records ({counted(series.earlier_aliens, 'alien')}, "
            f"{counted(series.earlier_natives, 'native')}) counted as already discovered."
        )
    if series.vague:
        text += (
            f" For {counted(series.vague, 'record')} dated only to a range, we drew one year from "
            "that range, in proportion to the smoothed frequency of all records."
        )
    return text


def model_methods(fit: RecordsFit, series: Series) -> list[Part]:
    settings = fit.settings
    origin = settings["introductions_began"] or series.counts.index[0]
    mean = _SHAPES[settings["introductions"]]
    if terms := _terms(fit, "coef["):
        mean = f"exp({' + '.join(terms)}) · {mean}"
    if fit.model == "published":
        origin = series.counts["listed"].idxmax()
    equations = [f"μ[t] = {mean}", f"t = year − {origin}"]
    if "smooth_sd" in fit.priors:
        equations.append(
            "smooth[t] is zero in the first and the last year, and its slope wanders by about "
            f"smooth_sd in a decade, with a memory of {MEMORY_YEARS} years"
        )
    if pool := settings["source_pool"]:
        equations.append(
            f"μ[t] is multiplied by the share of {pool:,} species that has yet to come"
        )
    text, more = {
        "native_proportion": _native_proportion,
        "solow_costello": _solow_costello,
        "naive": _naive,
        "published": _published,
    }[fit.model](fit)
    if "initial_stock" in fit.priors:
        text += f" An estimated stock of aliens was already waiting in {origin}."
        if "usual stock" in fit.priors["initial_stock"]:
            text += (
                " The usual stock is that year's introductions over the sum of the mean chance of "
                f"detection and {PAST_GROWTH:g}."
            )
    elif fit.model in ("native_proportion", "solow_costello"):
        text += f" No unrecorded alien was present before {origin}."
    if settings["covariates"] or settings["effort"]:
        text += " Yearly columns entered after Buba et al. (2024). They were centered, and kept "
        text += "their last given value in the forecast."
    priors = [f"{name} ~ {prior}" for name, prior in fit.priors.items()]
    return [f"Model {fit.name}. {text}", Equations([*equations, *more]), Bullets(priors)]


def _terms(fit: RecordsFit, start: str) -> list[str]:
    return [f"{name} · {name[len(start) : -1]}[t]" for name in fit.priors if name.startswith(start)]


def _counts(fit: RecordsFit, mean: str) -> str:
    if fit.family == "poisson":
        return f"aliens[t] ~ Poisson({mean})"
    return f"aliens[t] ~ negative binomial({mean}, dispersion)"


def _native_proportion(fit: RecordsFit) -> tuple[str, list[str]]:
    text = (
        "Following the idea of Belmaker et al. (2009), records of natives measured search effort. "
        "Each year's first records were drawn without replacement from all species still "
        "unrecorded, native and alien. The unobserved arrivals were summed out exactly. "
        f"The forecast repeats the search effort of the last {RECENT_YEARS} years, resampled."
    )
    usual = "detectability_by_size · (log of the year's records − its mean)"
    if "detectability_drift" in fit.priors:
        usual += " + detectability_drift · (year − the middle year)"
    favor = (
        f"log(an alien's odds of being found / a native's)[t] ~ normal({usual}, detectability_sd)"
    )
    if fit.is_tried_under_drift:
        text += (
            " As a sensitivity analysis, we let the aliens' relative detectability drift steadily."
        )
    return text, [
        "arrivals[t] ~ Poisson(μ[t])",
        "U[t] = stock + arrivals up to t − aliens recorded before t",
        f"N[t] = {fit.settings['native_total']} − natives recorded before t",
        "aliens[t] ~ hypergeometric(aliens[t] + natives[t] draws from U[t] and N[t])",
        *[favor] * ("detectability_sd" in fit.priors),
    ]


def _solow_costello(fit: RecordsFit) -> tuple[str, list[str]]:
    text = (
        "As in Solow and Costello (2004), an alien that arrived in year s and was still "
        "unrecorded in year t was found with chance p[s, t]."
    )
    terms = ["detection_logit", *_terms(fit, "detection_coef[")]
    if "detection_trend" in fit.priors:
        terms.append("detection_trend · (year − the series' middle year)")
    if "growth_lag" in fit.priors:
        terms.append("exp(t − s − growth_lag)")
    return text, [
        f"logit p[s, t] = {' + '.join(terms)}",
        "λ[t] = Σ over s ≤ t of μ[s] · p[s, t] · Π over s ≤ j < t of (1 − p[s, j])",
        _counts(fit, "λ[t]"),
    ]


def _naive(fit: RecordsFit) -> tuple[str, list[str]]:
    return "For contrast, first records were taken for introductions.", [_counts(fit, "μ[t]")]


def _published(fit: RecordsFit) -> tuple[str, list[str]]:
    text = (
        "This is the model of the R package alien's vignette, after Belmaker et al. (2009) as "
        "modified by Buba et al. (2024). It "
        "adds introductions only in years that have a row in the file. Its priors are the "
        "estimates and standard errors of a Poisson regression on the same records."
    )
    return text, [
        "U[t] = Σ μ over the rows up to t − aliens recorded up to t",
        f"N[t] = {fit.settings['native_total']} − natives recorded up to t",
        "aliens[t] ~ beta-binomial(aliens[t] + natives[t], U[t], N[t])",
    ]
