"""What happens before Snakemake plans a run."""

import fcntl
import platform
import shutil
import sys
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import yaml

from neighborwood.base.errors import InputError

_STATE = Path(".snakemake")
_held_until_exit: list[IO[str]] = []


@contextmanager
def plain_errors() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback."""
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def refuse_repeated_keys(node: yaml.Node | None, file: str) -> None:
    """YAML keeps the last of two equal keys without a word."""
    if not isinstance(node, yaml.MappingNode):
        return
    lines: dict[str, int] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if (first := lines.setdefault(str(key.value), line)) != line:
            raise InputError(f"{file} sets '{key.value}' on line {first} and again on line {line}.")
        refuse_repeated_keys(value, file)


def check_yaml(file: Path) -> None:
    """Snakemake refuses broken YAML without saying where."""
    try:
        with file.open("rb") as stream:
            refuse_repeated_keys(yaml.compose(stream, yaml.SafeLoader), str(file))
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML in UTF-8:\n{error}") from None


def _discard_leftovers() -> None:
    """What `--unlock` and `--rerun-incomplete` would see to."""
    shutil.rmtree(_STATE / "locks", ignore_errors=True)
    markers = _STATE / "incomplete"
    for marker in filter(Path.is_file, list(markers.rglob("*"))):
        encoded = "".join(part.lstrip("@") for part in marker.relative_to(markers).parts)
        output = Path(urlsafe_b64decode(encoded).decode())
        if output.parts[0] == "results":
            shutil.rmtree(output) if output.is_dir() else output.unlink(missing_ok=True)
            marker.unlink()


def recover_from_crash() -> None:
    """Every run shares a lock that the system frees when it dies. One alone can clean up."""
    with suppress(OSError):  # A read-only folder, or a file system without locks.
        (_STATE / "hosts").mkdir(parents=True, exist_ok=True)
        lock = (_STATE / "hosts" / platform.node()).open("a+")
        _held_until_exit.append(lock)
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Some cluster file systems do not show one host's locks to another.
            if len(list((_STATE / "hosts").iterdir())) == 1:
                _discard_leftovers()
        fcntl.flock(lock, fcntl.LOCK_SH)


def start(workflow: Any) -> None:
    # A workflow that imports ours as a module keeps its own ways.
    if workflow.is_main_process and workflow.modifier.is_main_snakefile():
        for file in workflow.configfiles:
            check_yaml(Path(file))
        recover_from_crash()
