"""Parts that the reports of stem maps and of first records share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd
import xarray as xr

from neighborwood.page.parts import Bullets, Finding, Section, Table
from neighborwood.page.wording import counted, listed
from neighborwood.posterior.comparison import TIE_ELPD, TIE_ERRORS
from neighborwood.posterior.stored import detail
from neighborwood.sampling.diagnostics import MAX_R_HAT, MIN_ESS

DIAGNOSTICS = "Diagnostics"
REFERENCES = {
    "stan": "Carpenter et al. 2017. Stan: a probabilistic programming language. "
    "Journal of Statistical Software 76(1).",
    "r_hat": "Vehtari, Gelman, Simpson, Carpenter & Bürkner 2021. Rank-normalization, folding, and "
    "localization: an improved R-hat for assessing convergence of MCMC. "
    "Bayesian Analysis 16:667–718.",
    "loo": "Vehtari, Gelman & Gabry 2017. Practical Bayesian model evaluation using leave-one-out "
    "cross-validation and WAIC. Statistics and Computing 27:1413–1432.",
    "snakemake": "Mölder et al. 2021. Sustainable data analysis with Snakemake. "
    "F1000Research 10:33.",
}
TIE_RULE = (
    f"A difference within {TIE_ERRORS} standard errors, or below {TIE_ELPD}, is called a tie."
)
_STANS = {"iter_warmup": 1000, "iter_sampling": 1000, "adapt_delta": 0.8, "max_treedepth": 10}
_HEADINGS = {
    "elpd_diff": "difference",
    "diff_se": "its SE",
    "elpd_se": "SE",
    "p_loo": "effective parameters",
    "max_pareto_k": "largest Pareto k",
    "high_pareto_k": "k too high",
}


@dataclass(frozen=True)
class FitRecord:
    """What is said of a fit's sampling, which takes none of its draws."""

    row: dict[str, object]
    problems: list[str]
    versions: dict[str, str]
    sampler: dict[str, object]

    @classmethod
    def of(cls, tree: xr.DataTree) -> Self:
        table = tree["diagnostics"].to_dataset().to_dataframe()
        row = {
            "converged": bool(tree.attrs["converged"]),
            "draws": tree["posterior"].sizes["chain"] * tree["posterior"].sizes["draw"],
            "largest R-hat": table["r_hat"].max(),
            "least bulk ESS": table["ess_bulk"].min().round(),
            "least tail ESS": table["ess_tail"].min().round(),
            "divergences": int(tree.attrs["divergences"]),
            "seed": str(tree.attrs["seed"]),
        }
        sampler = detail(tree, "sampler") if "sampler" in tree.attrs else {}
        return cls(row, detail(tree, "problems"), detail(tree, "versions"), sampler)


def convergence_finding(fits: Mapping[str, FitRecord]) -> Finding:
    question = "Did the fits converge?"
    failed = [f"{name}: {'; '.join(fit.problems)}." for name, fit in fits.items() if fit.problems]
    if not failed:
        rule = f"R-hat is at most {MAX_R_HAT}, effective sample sizes are at least {MIN_ESS}, and "
        answer = {1: "Yes.", 2: "Yes, both."}.get(len(fits), f"Yes, all {len(fits)}.")
        return Finding(question, answer, f"{rule}no transition diverged.", "good", DIAGNOSTICS)
    answer = f"{len(failed)} of {counted(len(fits), 'fit')} did not, and gave no result here."
    advice = "Raise `draws` or `adapt_delta` under `sampling`, or simplify the model."
    return Finding(question, answer, " ".join([*failed[:5], advice]), "bad", DIAGNOSTICS)


def diagnostics_section(fits: Mapping[str, FitRecord]) -> Section:
    table = pd.DataFrame([{"model": name, **fit.row} for name, fit in fits.items()])
    problems = [f"{name}: {problem}" for name, fit in fits.items() for problem in fit.problems]
    caption = "Sampling, over all parameters of each fit. ESS is the effective sample size."
    return Section(DIAGNOSTICS, [Table(table, caption), *([Bullets(problems)] if problems else [])])


def comparison_table(comparison: pd.DataFrame, caption: str) -> Table:
    """The scenario's name stands for its swept values."""
    columns = ["rank", "scenario", "verdict", "elpd", *_HEADINGS, "rmse"]
    shown = comparison[[name for name in columns if name in comparison and name != "elpd_se"]]
    shown = shown.round(dict.fromkeys(["elpd", *_HEADINGS], 1) | {"max_pareto_k": 2})
    explained = "elpd is the log predictive density of held-out data, so higher is better."
    headings = _HEADINGS | {"scenario": "model", "rmse": "root mean squared error"}
    return Table(shown.rename(columns=headings), f"{caption} {explained} {TIE_RULE}")


def sampling_paragraph(fit: FitRecord) -> str:
    versions = listed(f"{name} {version}" for name, version in fit.versions.items())
    changed = [f"{key} = {value}" for key, value in fit.sampler.items() if _STANS.get(key) != value]
    settings = ""
    if changed:
        settings = (
            f" Its settings differed from Stan's defaults in {listed(changed)}. Chains started "
            "near the posterior's modes, and a metric from their curvature and a pilot run was "
            "built into the program as a change of variables."
        )
    return (
        f"We drew {fit.row['draws']:,} posterior samples in four chains with the No-U-Turn sampler "
        "of Stan (Carpenter et al. 2017), and accepted a fit only with rank-normalized R-hat of at "
        f"most {MAX_R_HAT}, bulk and tail effective sample sizes of at least {MIN_ESS} (Vehtari et "
        f"al. 2021) and no divergent transition.{settings} The analysis ran in neighborwood, a "
        f"Snakemake workflow (Mölder et al. 2021), with {versions}."
    )


def references_section(further: Iterable[str] = ()) -> Section:
    return Section("References", [Bullets(sorted({*REFERENCES.values(), *further}))])
