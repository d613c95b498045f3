"""How often each model's intervals hold the truth of simulated histories."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from neighborwood.base.clock import Clock
from neighborwood.base.errors import InputError
from neighborwood.config.records import HistoryDesign, RecordsEntry
from neighborwood.config.sampling import Sampling
from neighborwood.records.design import build_design
from neighborwood.records.history import simulate_history
from neighborwood.records.sampler import draw_posterior
from neighborwood.records.tidy import build_series

MODELS = ["native_proportion", "published", "naive"]
_YEARS = (1901, 2000)
# Enough for the diagnostics, and for the ends of a 90% interval.
_SAMPLING = Sampling(draws=600, adapt_delta=0.8)


def random_design(rng: np.random.Generator) -> HistoryDesign:
    trend = rng.uniform(-0.02, 0.04)
    least_chance = rng.uniform(0.002, 0.005)
    return HistoryDesign(
        years=_YEARS,
        natives=int(rng.integers(300, 1001)),
        initial_stock=int(rng.integers(5, 51)),
        log_rate=rng.uniform(0, np.log(5)) - trend * (_YEARS[1] - _YEARS[0]) / 2,
        trend=trend,
        survey_share=0.6,
        chance=(least_chance, 10 * least_chance),
    )


def fit_histories(replicates: Iterable[int], seed: int) -> pd.DataFrame:
    """A row for each history, model and quantity. A history depends on its number and the seed."""
    return pd.DataFrame([row for number in replicates for row in _replicate(number, seed)])


def _replicate(number: int, seed: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng([seed, number])
    design, history_seed = random_design(rng), int(rng.integers(2**31))
    history = simulate_history(design, np.random.default_rng(history_seed))
    truths = {"trend": design.trend, "undiscovered": history["undiscovered"].iloc[-1]}
    entry = RecordsEntry(simulate_records=design, native_total=[design.natives], model=MODELS)

    rows = []
    for name in MODELS:
        clock = Clock()
        try:
            series, _ = build_series(entry, history_seed)
            fitted = build_design(series, entry.scenario_model(model=name))
            draws, _ = draw_posterior(fitted, _SAMPLING, rng, clock, keep_chances=False)
            values = draws.values
            outcome = "unconverged" if draws.diagnostics.problems else "converged"
        except InputError:
            values, outcome = {}, "refused"
        for quantity in ["trend"] if name == "naive" else truths:
            low, median, high = np.quantile(values.get(quantity, np.nan), [0.05, 0.5, 0.95])
            rows.append(
                {"history": number, "model": name, "outcome": outcome, "quantity": quantity}
                | {"truth": truths[quantity], "q5": low, "q50": median, "q95": high}
                | {"cpu_seconds": sum(clock.seconds.values())}
            )
    return rows


def tabulate_coverage(fits: pd.DataFrame) -> pd.DataFrame:
    """A fit that was refused or missed its diagnostics counts as not covering."""
    failed = fits["outcome"] != "converged"
    marked = fits.assign(
        failed=failed,
        covered=~failed & fits["truth"].between(fits["q5"], fits["q95"]),
        error=fits["q50"] - fits["truth"],
        width=fits["q95"] - fits["q5"],
    )
    table = marked.groupby(["model", "quantity"], sort=False).agg(
        histories=("history", "size"),
        failed=("failed", "sum"),
        coverage=("covered", "mean"),
        median_error=("error", "median"),
        median_width=("width", "median"),
        cpu_seconds=("cpu_seconds", "sum"),
    )
    se = np.sqrt(table["coverage"] * (1 - table["coverage"]) / table["histories"])
    table.insert(3, "coverage_se", se)
    return table.reset_index()
