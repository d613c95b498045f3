"""Threads, memory and time for a job, from the size of its input."""

from collections.abc import Callable, Iterable
from pathlib import Path

CHAINS = 4
# Below this, a fit is mostly serial work, and whole fits side by side use the cores better.
SMALL_INPUT_MB = 3


def megabytes(paths: Iterable[str]) -> float:
    """Of the files and folders that exist. Snakemake asks again once they all do."""
    files = [file for path in map(Path, paths) for file in (path, *path.rglob("*"))]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def chain_threads(wildcards: object, input: Iterable[str]) -> int:
    return 1 if megabytes(input) < SMALL_INPUT_MB else CHAINS


def _doubling(base: float, per_input_mb: float) -> Callable[..., int]:
    def amount(wildcards: object, input: Iterable[str], attempt: int) -> int:
        needed = base + (per_input_mb and per_input_mb * megabytes(input))
        return round(needed * 2 ** (attempt - 1))

    return amount


def memory(base_mb: float = 1000, per_input_mb: float = 0) -> Callable[..., int]:
    """Megabytes, doubled at each retry."""
    return _doubling(base_mb, per_input_mb)


def minutes(base: float = 30, per_input_mb: float = 0) -> Callable[..., int]:
    """Doubled at each retry."""
    return _doubling(base, per_input_mb)
