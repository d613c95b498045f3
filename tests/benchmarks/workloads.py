"""The names and config files of the workloads."""

import yaml

from neighborwood.base.paths import ROOT

_OVERLAY = ROOT / "tests" / "benchmarks" / "workloads.yaml"


def workload_names() -> list[str]:
    """None in an installed package, which carries no tests."""
    return list(yaml.safe_load(_OVERLAY.read_bytes())["datasets"]) if _OVERLAY.exists() else []


def config_files() -> list[str]:
    examples = [ROOT / "docs" / "examples" / f"{name}.yaml" for name in workload_names()]
    return [str(file) for file in [*examples, _OVERLAY] if file.exists()]
