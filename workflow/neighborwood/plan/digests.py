"""Digests of code and data. As a rule's params, they rerun it when what it uses changes."""

import ast
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from neighborwood.base.checksums import checksum
from neighborwood.base.paths import PACKAGE, ROOT, STAN
from neighborwood.plan.kinds import Stage


@cache
def _imported(file: Path) -> list[Path]:
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [node.module or "", *(f"{node.module}.{alias.name}" for alias in node.names)]
    ours = [name.split(".")[1:] for name in names if name.startswith(f"{PACKAGE.name}.")]
    modules = [PACKAGE.joinpath(*parts).with_suffix(".py") for parts in ours]
    return [module for module in modules if module.is_file()]


def _included(file: Path) -> list[Path]:
    names = re.findall(r"^\s*#include\s+[\"<']?([^\s\">']+)", file.read_text("utf-8"), re.MULTILINE)
    candidates = [folder / name for name in names for folder in (STAN, STAN / "functions")]
    return [candidate for candidate in candidates if candidate.is_file()]


def _reached(start: Path, uses: Callable[[Path], list[Path]]) -> Iterator[Path]:
    seen, waiting = {start}, [start]
    while waiting:
        yield (file := waiting.pop())
        waiting += sorted(set(uses(file)) - seen)
        seen.update(waiting)


def code_files(
    script: str, stan: str | None = None, files: Iterable[str] = (), stage: Stage | None = None
) -> list[Path]:
    """A script and its stage with all that they import, a Stan program, and more package files."""
    module = stage and PACKAGE.joinpath(*stage.module.split(".")).with_suffix(".py")
    return [
        *_reached(ROOT / "workflow" / "scripts" / script, _imported),
        *(_reached(module, _imported) if module else ()),
        *(_reached(STAN / f"{stan}.stan", _included) if stan else ()),
        *(file for pattern in files for file in sorted(PACKAGE.glob(pattern)) if file.is_file()),
    ]


def code(script: str, **uses: Any) -> Callable[..., str]:
    """The digest of `code_files`, worked out only if the rule is needed."""

    @cache
    def digest() -> str:
        each = "".join(map(checksum, code_files(script, **uses)))
        return hashlib.sha256(each.encode()).hexdigest()[:16]

    return lambda wildcards: digest()
