"""Codes in a config, as the user typed them. YAML reads 010 as 8, NO as false and 1.10 as 1.1."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

# Under these, values and keys name what a file holds.
_CODED = {
    "focal",
    "neighbors",
    "keep",
    "status",
    "columns",
    "missing",
    "rename",
    "plots",
    "response_codes",
}


class _Literal(yaml.SafeLoader):
    pass


for _tag in ("int", "float", "bool", "timestamp"):
    _Literal.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


def _restored(merged: Any, read: Any, typed: Any, depth: int, is_coded: bool) -> Any:
    """Only where this file's value is the one in force."""
    if isinstance(merged, dict) and isinstance(read, dict) and len(read) == len(typed):
        restored = dict(merged)
        for (key, value), (spelling, literal) in zip(read.items(), typed.items(), strict=True):
            if key in restored:
                coded = is_coded or (depth > 1 and key in _CODED)
                own = _restored(restored[key], value, literal, depth + 1, coded)
                restored = {
                    spelling if is_coded and k == key else k: own if k == key else v
                    for k, v in restored.items()
                }
        return restored
    if isinstance(merged, list) and isinstance(read, list) and len(merged) == len(read):
        return [_restored(*one, depth, is_coded) for one in zip(merged, read, typed, strict=True)]
    return typed if is_coded and merged == read else merged


def restore_codes(config: dict[str, Any], files: Iterable[str]) -> None:
    for text in (Path(file).read_bytes() for file in files):
        config.update(_restored(config, yaml.safe_load(text), yaml.load(text, _Literal), 0, False))
