"""The SHA-256 of a file."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def _checksum(file: Path, _version: tuple[int, int]) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def checksum(file: Path) -> str:
    """Empty for a file that is yet to be made."""
    if not file.is_file():
        return ""
    return _checksum(file, (file.stat().st_ctime_ns, file.stat().st_size))
