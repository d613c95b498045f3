"""Hands NumPyro a workload, with our starts and metric, and runs it in its own environment."""

import pickle
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import Measure, one_core
from benchmarks.peer_data import Workload
from neighborwood.model import names


def _on_its_scale(workload: Workload) -> tuple[np.ndarray, np.ndarray]:
    """Our draws as numpyro_model.py parameterizes them, and how far each level is centered."""
    problem, values, free = workload.problem, workload.values, workload.draws.copy()
    study, adds_sources = problem.study, problem.model.adds_sources
    for name, column in study.covariates.items():
        free[:, 0] += values[f"coef[{name}]"] * column.mean()
    moments = (names.by_class(moment, study) for moment in ("crowding_mean", "crowding_sd"))
    for effect, mean, sd in zip(problem.effects, *moments, strict=True):
        free[:, 0] += 0 if adds_sources else values[effect] * values[mean]
        free[:, problem.place(effect)] *= values[mean if adds_sources else sd]
    levels, centering = free[:, len(problem.estimated) :], np.zeros(0)
    if problem.terms:
        group_sd = values[problem.term_sds[0].name][:, None]
        centering = np.clip(1 - levels.var(axis=0) / np.mean(group_sd**2), 0, 1)
        levels /= group_sd ** (1 - centering)
    free[:, workload.positive] = np.log(free[:, workload.positive])
    return free, centering


def measure_numpyro(workload: Workload, python: Path) -> Measure:
    free, centering = _on_its_scale(workload)
    exact, scale = workload.exact()
    task = {
        "exact": exact | {"centering": centering},
        "scale": scale,
        "compressed": workload.compressed() | {"centering": centering},
        "free": free,
    }
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder) / "task", Path(folder) / "answer"
        given.write_bytes(pickle.dumps(task))
        script = Path(__file__).with_name("numpyro_model.py")
        with one_core():
            subprocess.run([python, "-I", script, given, answer], check=True)
        return Measure.of_draws(workload, **pickle.loads(answer.read_bytes()))
