"""The published method: scalar loops over segments, and Stan's default adaptation."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from stanio.json import write_stan_json

from benchmarks.measure import Measure, one_core
from benchmarks.peer_data import Workload
from neighborwood.base.clock import cpu_seconds
from neighborwood.sampling.program import CHAINS, load_model, log_density_at

_PUBLISHED, _NORMAL = (str(Path(__file__).with_name(name)) for name in ("published", "normal"))
# Above these the real run would take hours, and then even one with a cheap gradient would.
_REAL_PAIRS = 5_000
_COUNTED_ROWS = 1_000


@one_core()
def _gradient_seconds(data: dict[str, Any], free: np.ndarray) -> float:
    """The difference between many gradients and one, so that reading the data cancels."""
    count = int(np.clip(1e8 / (data["n_pairs"] + 10 * data["n_focal"]), 20, 4000))
    with tempfile.TemporaryDirectory() as folder:
        write_stan_json(str(file := Path(folder) / "data.json"), data)
        seconds = []
        for points in (free[:1], free[: count + 1]):
            began = cpu_seconds()
            log_density_at(load_model(_PUBLISHED), file, points)
            seconds.append(cpu_seconds() - began)
    return (seconds[1] - seconds[0]) / (len(points) - 1)


def _default_run(
    program: str, data: dict[str, Any], starts: np.ndarray | None
) -> tuple[np.ndarray, float, float]:
    """Draws of `free`, the number of gradients, and CPU seconds. Given starts, it is not timed."""
    model, began = load_model(program), cpu_seconds()
    inits = None if starts is None else [{"free": start} for start in starts]
    with tempfile.TemporaryDirectory() as folder:
        run = model.sample(
            data,
            chains=CHAINS,
            parallel_chains=1 if starts is None else None,
            inits=inits,
            seed=1,
            save_warmup=True,
            show_progress=False,
            output_dir=folder,
        )
        seconds = cpu_seconds() - began
        steps = run.draws(inc_warmup=True)[..., run.column_names.index("n_leapfrog__")].sum()
        return run.stan_variable("free").reshape(CHAINS, 1000, -1), float(steps), seconds


def measure_published(workload: Workload) -> Measure:
    began = cpu_seconds()
    load_model(_PUBLISHED)
    compiling = cpu_seconds() - began
    positive, free = workload.positive, workload.draws.copy()
    free[:, positive] = np.log(free[:, positive])
    data, scale = workload.exact()
    gradient, starts = scale * _gradient_seconds(data, free), free[:: len(free) // CHAINS]
    is_real = workload.segments.size <= _REAL_PAIRS
    is_normal = not is_real and len(workload.bound.study.focal) > _COUNTED_ROWS
    if is_real:
        method = "run in full"
        with one_core():
            draws, steps, seconds = _default_run(_PUBLISHED, data, None)
    elif is_normal:
        method = "gradient time x steps on a normal distribution with the posterior's covariance"
        spread = free.std(axis=0)
        whitener = np.linalg.inv(np.linalg.cholesky(np.corrcoef(free.T))) / spread
        shape = {"n": len(spread), "center": free.mean(axis=0), "whitener": whitener}
        draws, steps, _ = _default_run(_NORMAL, shape, starts)
    else:
        method = "gradient time x steps on the same posterior with compressed crowding"
        draws, steps, _ = _default_run(_PUBLISHED, workload.compressed, starts)
    draws[..., positive] = np.exp(draws[..., positive])
    measure = Measure.of_draws(
        workload,
        draws,
        cpu_seconds=seconds if is_real else gradient * steps,
        gradient_seconds=gradient,
        gradients=steps,
        method=method,
        extrapolated=not is_real,
        compile_seconds=compiling,
    )
    # Draws from a distribution made of our own say nothing about agreement.
    return replace(measure, largest_mean_gap=np.nan) if is_normal else measure
