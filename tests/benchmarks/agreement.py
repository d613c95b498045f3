"""The default fit against NUTS with every effect sampled on all rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.base.study import CONSPECIFIC_CLASSES, ONE_CLASS, Study
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.fit.routes import Route
from neighborwood.model.bound import Bound
from neighborwood.model.build import build_model
from neighborwood.model.responses import simulate_response
from neighborwood.neighbors.segments import segments_of
from neighborwood.posterior.stored import detail, values_of

MAX_MEAN_GAP, MAX_SD_GAP = 0.25, 0.15
ROWS, RADIUS = 2000, 7
KERNEL = {"decay": 0.5, "shape": 1.5, "size_exponent": 1.0}
OWN = {"sigma": 0.7, "sigma_exponent": 0.5, "degrees_of_freedom": 4, "dispersion": 2}
# `level` is the mean predictor, `effect` is per sd of crowding, and `groups` has each one's sd.
DESIGNS = {
    "normal": {"groups": {"species": 0.5, "three": 0.4}, "sigma_scales_with_size": True},
    "normal, small levels": {"groups": {"pairs": 0.6, "species": 0.4}},
    "normal, varying effects": {"groups": {"species": 0.5}, "varies": 0.15, "classes": 2},
    "normal, no effect": {"groups": {"species": 0.0}, "effect": 0},
    "normal, varying, no effect": {"groups": {"species": 0.4}, "varies": 0.0, "effect": 0},
    "student_t": {"groups": {"species": 0.5}},
    "student_t, small levels": {"groups": {"pairs": 0.6}},
    "lognormal": {"groups": {"species": 0.3, "quadrat": 0.2}},
    "bernoulli, rare deaths": {"groups": {"species": 0.6}, "level": 5.3, "interval": True},
    "bernoulli, rare deaths, no effect": {"groups": {"quadrat": 0.4}, "level": 3.6, "effect": 0},
    "bernoulli, small levels": {"groups": {"pairs": 1.0, "three": 0.4}},
    "bernoulli, varying effects": {"groups": {"species": 0.6}, "varies": 0.3, "effect": -0.5},
    "binomial, small levels": {"groups": {"pairs": 0.8}},
    "poisson, sparse": {"groups": {"species": 0.6, "three": 0.4}, "level": -2},
    "poisson, sparse, small levels": {"groups": {"pairs": 0.8}, "level": -1.5},
    "negative_binomial, sparse": {"groups": {"quadrat": 0.5}, "level": -1},
    "negative_binomial, seed rain": {"groups": {"species": 0.5}, "kernel": "2dt"},
    "normal, log link": {"groups": {"species": 0.3}, "link": "log"},
    "normal, classes, no effect": {"groups": {"species": 0.5}, "classes": 2, "effect": 0},
    "bernoulli, hazard": {"groups": {"species": 0.5}, "link": "cloglog", "level": 3, "interval": 1},
}


def _stand(design: dict, rng: np.random.Generator) -> Study:
    x, y = rng.uniform(0, np.sqrt(4 * ROWS), (2, ROWS))
    abundance = 1 / np.arange(1, 41)
    species = rng.choice(40, ROWS, p=abundance / abundance.sum())
    plants = pd.DataFrame({"x": x, "y": y, "size": rng.lognormal(2.5, 0.5, ROWS)})
    plants = plants.assign(stand=0, individual=plants.index, species=species.astype(str))
    levels = {
        "species": species,
        "three": rng.integers(3, size=ROWS),
        # Levels of one row or two.
        "pairs": rng.permutation(ROWS) * 2 // 3,
        "quadrat": (x // 9 * 100 + y // 9).astype(int),
    }
    focal = plants.assign(response=1.0)
    if "varies" in design:
        focal["effect_group"] = plants["species"]
    if "interval" in design:
        focal["interval"] = rng.uniform(4, 6, ROWS)
    if design["family"] == "binomial":
        focal["trials"] = rng.integers(1, 10, ROWS)
    return Study(
        focal=focal,
        plants=plants,
        covariates=pd.DataFrame({"light": rng.normal(0, 1, ROWS)}),
        groups=pd.DataFrame({name: levels[name].astype(str) for name in design["groups"]}),
        classes=CONSPECIFIC_CLASSES if "classes" in design else ONE_CLASS,
        sigma_scales_with_size="sigma_scales_with_size" in design,
    )


def simulated(name: str, seed: int) -> tuple:
    """A study, its segments and the settings of its model."""
    design = {"family": name.split(",")[0], "level": 0.5, "effect": -0.3} | DESIGNS[name]
    rng = np.random.default_rng([seed, list(DESIGNS).index(name)])
    study, kernel = _stand(design, rng), design.get("kernel", "exponential")
    settings = ModelSettings(
        family=design["family"], link=design.get("link"), kernel=kernel, radius=RADIUS
    )
    bound, segments = Bound.of(build_model(study, settings), study), segments_of(study, RADIUS)
    truth = KERNEL | OWN | {"intercept": design["level"], "coef[light]": 0.2}
    truth |= {f"group_sd[{group}]": sd for group, sd in design["groups"].items()}
    truth |= {"decay": 4.0} if settings.adds_sources else {}
    point = {
        name: np.array([truth.get(name.partition("[")[0], 1.0)]) for name in bound.model.scalars
    }
    crowding = bound.exact_crowding(segments, point)[0]
    for effect, felt in zip(bound.model.effects, crowding.T, strict=True):
        truth[effect] = 2 / felt.mean() if settings.adds_sources else design["effect"] / felt.std()
        truth[effect.replace("effect", "effect_sd")] = design.get("varies", 0) / felt.std()
        truth["intercept"] -= 0 if settings.adds_sources else truth[effect] * felt.mean()
    response = simulate_response(bound, segments, truth, rng)
    return replace(study, focal=study.focal.assign(response=response)), segments, settings


def _comparable(tree) -> pd.DataFrame:
    """On the sampler's scales. In the data's units a vague kernel gives effects no finite sd."""
    values = values_of(tree)
    for name in [name for name in values if name.startswith("effect")]:
        kind = next((f"[{one}]" for one in CONSPECIFIC_CLASSES if name.endswith(f"{one}]")), "")
        values[name] = values[name] * values[f"crowding_sd{kind}"]
    table = pd.DataFrame(values).filter(
        regex="^(?!crowding_mean|crowding_sd|typical_size|effect_difference)"
    )
    logged = table.filter(
        regex="^(decay|shape|dispersion|degrees_of_freedom|crowding_power)"
    ).columns
    table[logged] = np.log(table[logged])
    return table.agg(["mean", "std"]).T


def agreement(name: str, seed: int) -> pd.DataFrame:
    """A row with the worst of the scalars, and one with the 95th percentile of the levels."""
    given = simulated(name, seed)
    default = fit_neighborhood(*given, Sampling(), seed)
    exact = fit_neighborhood(*given, Sampling(), seed + 1, ways=[Route("compressed")])
    ours, theirs = _comparable(default), _comparable(exact)
    gaps = pd.DataFrame(
        {
            "mean_gap": ((ours["mean"] - theirs["mean"]) / theirs["std"]).abs(),
            "sd_gap": (ours["std"] / theirs["std"] - 1).abs(),
        }
    )
    is_level = gaps.index.str.startswith(("group_effect[", "effect_for["))
    table = pd.DataFrame(
        {"scalars": gaps[~is_level].max(), "levels": gaps[is_level].quantile(0.95)}
    ).T
    table = table.reset_index(names="parameters")
    table.insert(0, "design", name)
    return table.assign(
        agrees=(table["mean_gap"] <= MAX_MEAN_GAP) & (table["sd_gap"] <= MAX_SD_GAP),
        worst=[gaps[~is_level].max(axis=1).idxmax(), gaps[is_level].max(axis=1).idxmax()],
        route="condensed" if detail(default, "condensed") else "all rows",
        converged=bool(default.attrs["converged"] and exact.attrs["converged"]),
        cpu_seconds=sum(detail(default, "cpu_seconds").values()),
        exact_cpu_seconds=sum(detail(exact, "cpu_seconds").values()),
    )
