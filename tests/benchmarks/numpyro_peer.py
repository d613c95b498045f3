"""Hands NumPyro a workload, with our starts and metric, and runs it in its own environment."""

import pickle
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measure import Measure, one_core
from benchmarks.peer_data import Workload


def _on_its_scale(workload: Workload) -> tuple[np.ndarray, np.ndarray]:
    """Our draws as numpyro_model.py parameterizes them, and how far each level is centered."""
    standardized = workload.bound.model.standardize(workload.values)
    columns, centerings = [standardized[name] for name in workload.estimated], [np.zeros(0)]
    for term in workload.terms:
        levels, sd = workload.values[term.key], standardized[term.sd.name][:, None]
        centerings.append(np.clip(1 - levels.var(axis=0) / np.mean(sd**2), 0, 1))
        columns.append(levels / sd ** (1 - centerings[-1]))
    free = np.column_stack(columns)
    free[:, workload.positive] = np.log(free[:, workload.positive])
    return free, np.concatenate(centerings)


def measure_numpyro(workload: Workload, python: Path, compressing: float) -> dict[str, Measure]:
    """Over the pairs, and with our compression, for which it is charged `compressing` seconds."""
    free, centering = _on_its_scale(workload)
    exact, scale = workload.exact()
    task = {
        "exact": exact | {"centering": centering},
        "scale": scale,
        "compressed": workload.compressed | {"centering": centering},
        "free": free,
    }
    with tempfile.TemporaryDirectory() as folder:
        given, answer = Path(folder) / "task", Path(folder) / "answer"
        given.write_bytes(pickle.dumps(task))
        script = Path(__file__).with_name("numpyro_model.py")
        with one_core():
            subprocess.run([python, "-I", script, given, answer], check=True)
        found = pickle.loads(answer.read_bytes())
    found["numpyro_compressed"]["cpu_seconds"] += compressing
    return {peer: Measure.of_draws(workload, **one) for peer, one in found.items()}
