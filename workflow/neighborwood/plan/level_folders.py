"""The folders of the levels of a `by` column."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection
from functools import cache
from pathlib import Path

LEVELS = "results/{dataset}/levels.json"


def _folder(level: str, ambiguous: bool) -> str:
    safe = re.sub(r"[^A-Za-z0-9_-]+", "_", level)[:60]
    if safe == level and not ambiguous:
        return level
    return f"{safe}.{hashlib.sha256(level.encode()).hexdigest()[:8]}"


def folders_of(levels: Collection[str]) -> dict[str, str]:
    """A level that is no safe name, or differs from another only in case, gets a digest added."""
    spellings = Counter(level.casefold() for level in levels)
    return {_folder(level, spellings[level.casefold()] > 1): level for level in levels}


def write_levels(levels: Collection[str], file: Path) -> None:
    file.write_text(json.dumps(folders_of(levels), indent=1))


@cache
def _read(file: Path, _version: int) -> dict[str, str]:
    return json.loads(file.read_text())


def read_levels(file: Path) -> dict[str, str]:
    """The levels that get a model, by their folder's name. None, until they are listed."""
    return _read(file, file.stat().st_mtime_ns) if file.is_file() else {}
