"""One workload, fitted by us and by each peer on the same core."""

import json
import logging
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.lme4_peer import measure_lme4
from benchmarks.measure import Measure, one_core
from benchmarks.numpyro_peer import measure_numpyro
from benchmarks.peer_data import Workload
from benchmarks.published_peer import measure_published
from neighborwood.base.clock import cpu_seconds
from neighborwood.base.study import Study
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.bound import Bound
from neighborwood.neighbors import search  # noqa: F401  (imports are not timed)
from neighborwood.neighbors.files import read_segments, write_pairs, write_segments
from neighborwood.posterior.posterior import Posterior
from neighborwood.posterior.stored import detail
from neighborwood.sampling.diagnostics import MIN_ESS

log = logging.getLogger(__name__)
# Short fits are noisy, so they are repeated with new seeds and the median one is reported.
_REPEATS, _SHORT_SECONDS = 5, 3.0
_MOST_PUBLISHED_LEVELS = 500


@one_core()
def _ours(study: Study, model: ModelSettings, folder: Path, seed: int) -> dict[str, Any]:
    began = cpu_seconds()
    write_pairs(study, model.radius, folder / "pairs.parquet")
    write_segments(study, folder / "pairs.parquet", model.radius, folder)
    searching = cpu_seconds() - began
    tree = fit_neighborhood(study, read_segments(folder), model, Sampling(), seed)
    if not tree.attrs["converged"]:
        raise RuntimeError(f"Our own fit did not converge: {detail(tree, 'problems')}")
    stages = {"neighbor search": searching} | detail(tree, "cpu_seconds")
    # No peer is charged for diagnosing its draws either.
    del stages["diagnostics"]
    ess = float(tree["diagnostics"]["ess_bulk"].min())
    return {"tree": tree, "ess": ess, "seconds": sum(stages.values()), "stages": stages}


def _gradient_seconds(tree: xr.DataTree) -> float:
    """With the sampler's own work, warm-up and output shared out among the gradients."""
    return tree.attrs["sampling_cpu_seconds"] / float(tree["sample_stats"]["n_steps"].sum())


def _ratio(peer: Measure, ess: float, seconds: float) -> float:
    """Of effective draws a second or, against lme4, of seconds."""
    ratio = peer.cpu_seconds / seconds
    # A peer that fails to converge is credited with the least ESS that would have passed.
    ratio *= 1 if np.isnan(peer.ess) else ess / max(peer.ess, MIN_ESS)
    return float(f"{ratio:.{1 if peer.extrapolated else 2}g}")


def compare(
    name: str, study: Study, model: ModelSettings, peers_python: Path, rscript: Path
) -> pd.DataFrame:
    """A row for each peer."""
    with tempfile.TemporaryDirectory() as scratch:
        runs = [_ours(study, model, Path(scratch), seed=1)]
        while len(runs) < _REPEATS and runs[0]["seconds"] < _SHORT_SECONDS:
            runs.append(_ours(study, model, Path(scratch), seed=len(runs) + 1))
        speeds = [run["ess"] / run["seconds"] for run in runs]
        ours = runs[np.argsort(speeds)[len(runs) // 2]]
        segments = read_segments(Path(scratch))
        posterior, stages = Posterior.of(ours["tree"], study), ours["stages"]
        bound = Bound.of(posterior.model, study)
        workload = Workload(
            bound, segments, posterior.values(bound, 4000, np.random.default_rng(1))[0]
        )
        log.info("Timing the peers")
        peers = measure_numpyro(
            workload, peers_python, stages["neighbor search"] + stages["compression"]
        )
        if workload.draws.shape[1] <= _MOST_PUBLISHED_LEVELS:
            peers["published"] = measure_published(workload)
        if not model.adds_sources:
            peers["lme4"] = measure_lme4(workload, model, rscript, stages["neighbor search"])
    speed = ours["ess"] / ours["seconds"]
    return pd.DataFrame(
        {
            "workload": name,
            "peer": peer,
            "ratio": _ratio(measure, ours["ess"], ours["seconds"]),
            "method": measure.method,
            "extrapolated": measure.extrapolated,
            "focal_rows": len(study.focal),
            "pairs": segments.size,
            "our_ess_per_second": speed,
            "our_ess": ours["ess"],
            "our_cpu_seconds": ours["seconds"],
            "our_gradient_seconds": _gradient_seconds(ours["tree"]),
            "our_stages": json.dumps({k: round(v, 3) for k, v in ours["stages"].items()}),
            **{
                f"peer_{key}": value
                for key, value in asdict(measure).items()
                if key not in ("method", "extrapolated")
            },
        }
        for peer, measure in peers.items()
    )
