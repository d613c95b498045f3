"""A workload through the command that users run, from its files to its summary."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.forests import FORESTS, write_forest
from benchmarks.workloads import config_files
from neighborwood.base.paths import SNAKEFILE

_CORES = 2


def _megabytes_in_use(process: psutil.Popen) -> float:
    total = 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            total += member.memory_info().rss
    return total / 1e6


def _run(targets: list[str], folder: Path) -> dict[str, float]:
    command = [
        sys.executable,
        "-m",
        "snakemake",
        *targets,
        "--cores",
        str(_CORES),
        "--quiet",
        "all",
    ]
    command += ["--snakefile", str(SNAKEFILE), "--configfile", *config_files()]
    began, peak = time.perf_counter(), 0.0
    process = psutil.Popen(command, cwd=folder)
    while process.poll() is None:
        peak = max(peak, _megabytes_in_use(process))
        time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {"command_seconds": time.perf_counter() - began, "command_peak_mb": peak}


def time_command(name: str, folder: Path) -> dict[str, float]:
    """Wall time, and the peak memory of all its processes together. Leaves its results there."""
    given = ["results/compiled/neighborhood.txt"]
    if name.startswith("simulated"):
        given.append(f"results/{name}/simulated/plants.csv")
    if name in FORESTS:
        write_forest(name, folder)
    _run(given, folder)
    return _run([f"results/{name}/summary.csv"], folder)
