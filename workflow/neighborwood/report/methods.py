"""The audit, and methods text that states the model that was really fitted."""

import pandas as pd

from neighborwood.base.study import ONE_CLASS, units_of
from neighborwood.checks.held_out import own_levels, with_held_out_units
from neighborwood.model.crowding import fixed_size_exponent
from neighborwood.model.kernels import KERNELS
from neighborwood.page.common import sampling_paragraph
from neighborwood.page.parts import Bullets, Equations, Part, Picture, Section, Table
from neighborwood.page.wording import counted, listed, number
from neighborwood.posterior.comparison import TIE_ELPD, TIE_ERRORS
from neighborwood.posterior.stored import detail
from neighborwood.report.analysis import Analysis

AUDIT = "Data audit"
MODEL_SOURCE = (
    "Barber, Zaiats, Applestein, Rosenthal & Caughlin 2022. Bayesian models for spatially explicit "
    "interactions between neighbouring plants. Methods in Ecology and Evolution 13:2788–2798."
)
POWER_SCALING_SOURCE = (
    "Kallioinen, Paananen, Bürkner & Vehtari 2024. Detecting and diagnosing prior and likelihood "
    "sensitivity with power-scaling. Statistics and Computing 34:57."
)
_ROLES = {"neighbor_only": "neighbor only", "left_out": "left out"}
_FAMILIES = {
    "normal": ("mean", "normal(mean, sigma)"),
    "student_t": ("mean", "student_t(degrees_of_freedom, mean, sigma)"),
    "lognormal": ("log(median)", "lognormal(log(median), sigma)"),
    "bernoulli": ("logit(p)", "bernoulli(p)"),
    "binomial": ("logit(p)", "binomial(trials, p)"),
    "poisson": ("log(rate)", "poisson(rate)"),
    "negative_binomial": ("log(rate)", "negative_binomial(rate, dispersion)"),
}


def audit_section(analysis: Analysis, plot_map: Picture | None) -> Section:
    about = analysis.study.description
    counts = pd.DataFrame(about.counts).replace({"role": _ROLES})
    counts = counts.drop(columns="file") if counts["file"].nunique() == 1 else counts
    files = [
        f"{one.file}: {counted(one.rows, 'row')}, SHA-256 {one.sha256}" for one in about.inputs
    ]
    caption = "What became of every row. audit.csv lists them one by one."
    parts: list[Part] = [*about.remarks, Table(counts, caption), Bullets(files)]
    return Section(AUDIT, [*parts, *([plot_map] if plot_map else [])])


def _data_paragraph(analysis: Analysis) -> str:
    study, about = analysis.study, analysis.study.description
    units, text = (
        units_of(study).max() + 1,
        f"We analyzed {analysis.axis(analysis.response, 'response')}",
    )
    text += f" in {len(study.focal):,} measurements" * bool(units < len(study.focal))
    text += f" of {counted(units, analysis.subject)}"
    if "plot" in study.focal and (plots := study.focal["plot"].nunique()) > 1:
        text += f" in {plots:,} plots"
    sentences = [f"{text}."]
    if about.edge_radius:
        outline = "the convex hull of the map" if about.boundary == "hull" else "the boundary"
        sentences.append(
            f"To keep neighborhoods complete, no focal {analysis.subject} lay within a distance of "
            f"{analysis.distance(about.edge_radius)} of {outline}."
        )
    elif study.measured is None:
        sentences.append("We made no correction for edges.")
    counts = pd.DataFrame(about.counts).groupby(["role", "reason"], sort=False)["count"].sum()
    leads = {"neighbor_only": "Rows that served only as neighbors", "left_out": "Rows left out"}
    for role, lead in (leads | {"altered": "Values altered"}).items():
        if each := [
            f"{reason} ({n:,})" if reason else f"{n:,}"
            for (of, reason), n in counts.items()
            if of == role
        ]:
            sentences.append(f"{lead}: {'; '.join(each)}.")
    return " ".join(sentences)


def _equations(analysis: Analysis) -> list[str]:
    study, model = analysis.study, analysis.model
    kind, exponent = "" if study.classes == ONE_CLASS else "[c]", fixed_size_exponent(study, model)
    size = f"size^{'size_exponent' if exponent is None else number(exponent)} · " * (exponent != 0)
    whom = "larger " * study.larger_only + "neighbors" + " of class c" * bool(kind)
    varies = "effect_group" in study.focal
    effect = f"effect_for[level{', c' * bool(kind)}]" if varies else f"effect{kind}"
    crowding = f"{'Σ over c of ' * bool(kind)}{effect}·crowding{kind}"
    if varies and not model.adds_sources:
        crowding = f"{'Σ over c of ' * bool(kind)}(effect{kind}·m + {effect}·(crowding{kind} − m))"
    groups = [f"group_effect[{group}]" for group in study.groups]
    terms = ["intercept", crowding, *groups]
    if model.adds_sources:
        terms = [f"log(intercept + {crowding}{f'·exp({" + ".join(groups)})' * bool(groups)})"]
    terms += [f"coef[{name}]·{name}" for name in study.covariates]
    terms += ["log(exposure)"] * ("exposure" in study.focal)
    linked, family = _FAMILIES[model.family]
    if "interval" in study.focal:
        family = "bernoulli(p^years)"
    if study.sigma_scales_with_size:
        typical = number(analysis.values["typical_size"][0])
        family = family.replace("sigma", f"sigma·(size/{typical})^sigma_exponent")
    lines = [
        f"crowding{kind} = Σ over {whom} at distance d ≤ {analysis.distance(model.radius)} of "
        f"{size}{KERNELS[model.kernel].formula}",
        f"{linked} = {' + '.join(terms)}",
        f"{analysis.response} ~ {family}",
        *(f"group_effect[{group}] ~ normal(0, group_sd[{group}])" for group in study.groups),
    ]
    if varies and model.adds_sources:
        lines.append(f"{effect} ~ lognormal(log(effect{kind}), effect_sd{kind})")
    elif varies:
        lines.append(f"{effect} ~ normal(effect{kind}, effect_sd{kind}), and m is mean crowding")
    if KERNELS[model.kernel].singular and study.least_distance:
        lines.append(f"d is at least {analysis.distance(study.least_distance)}")
    return lines + [f"c is one of: {', '.join(study.classes)}"] * bool(kind)


def _priors(analysis: Analysis) -> Table:
    defaults, adds = detail(analysis.tree, "default_priors"), analysis.model.adds_sources
    per = "times mean crowding" if adds else "per standard deviation of crowding"
    scales = {"intercept": "at mean covariates" + " and crowding" * (not adds), "effect": per}
    scales |= {} if adds else {"effect_sd": per}
    rows = [
        {
            "parameter": analysis.label(name),
            "prior": prior,
            "chosen": "by default" if name in defaults else "in the config",
            "applies": scales.get(name.partition("[")[0], "") if name in defaults else "",
        }
        for name, prior in detail(analysis.tree, "priors").items()
    ]
    table = pd.DataFrame(rows).replace("", None).dropna(axis=1, how="all")
    caption = "Priors, cut off at zero for parameters that are positive."
    scaled = " Default priors are scaled to the data and the radius."
    return Table(table, caption + scaled * bool(defaults))


def _checks_paragraph(analysis: Analysis, shown: set[str]) -> str:
    models, subject = analysis.models.values(), analysis.held_out
    kernels = dict.fromkeys(model.kernel for model in models if model.neighbors)
    radii = sorted({model.radius for model in models if model.neighbors})
    own = ", with its own intercept integrated out" * bool(
        own_levels(with_held_out_units(analysis.study)).any(axis=None)
    )
    sentences = [
        f"We compared the {listed(kernels)} kernel{'s' * (len(kernels) > 1)} at "
        f"{'radii' if len(radii) > 1 else 'a radius'} of {listed(map(analysis.distance, radii))} "
        "with a model without neighbors by Pareto-smoothed leave-one-out cross-validation (Vehtari "
        f"et al. 2017), holding out each {subject} whole{own}. Differences within {TIE_ERRORS} "
        f"standard errors or below {TIE_ELPD} counted as ties. We checked the best model against "
        "data simulated from its posterior."
    ]
    optional = {
        "Identifiability": "We judged the kernel's parameters by how far their posteriors "
        "contracted from the priors, and by power-scaling those priors (Kallioinen et al. 2024).",
        "Residuals in space": "We tested the residuals for spatial correlation with Moran's I by "
        "distance, against a simultaneous envelope from random changes of their signs.",
        "Cross-validation": "We also refitted every model with spatial blocks held out, leaving "
        "out of training all rows within the largest radius, or a wider buffer, of a held-out one.",
        "Power": "We estimated power, false positives and coverage by refitting responses "
        "simulated on the observed map.",
    }
    return " ".join(sentences + [text for title, text in optional.items() if title in shown])


def methods_section(analysis: Analysis, shown: set[str]) -> Section:
    """`shown` has the titles of the report's other sections."""
    sampling = sampling_paragraph(analysis.fits[analysis.leader])
    if detail(analysis.tree, "layout") == "compressed":
        gap = detail(analysis.tree, "compression")["gaps"][-1]
        sampling += (
            " Crowding was interpolated on a grid of distances and sizes. Over posterior draws, "
            f"the resulting error in the log likelihood varied by {number(gap, 1)}."
        )
    return Section(
        "Methods",
        [
            _data_paragraph(analysis),
            "We fitted a Bayesian neighborhood model (after Barber et al. 2022):",
            Equations(_equations(analysis)),
            _priors(analysis),
            sampling,
            _checks_paragraph(analysis, shown),
        ],
    )
