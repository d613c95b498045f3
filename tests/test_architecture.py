"""Data flows one way: a stage of the package imports only from those before it."""

import ast

import pytest

from neighborwood.base.paths import PACKAGE

STAGES = [
    *("base", "config", "read", "plan", "neighbors", "tidy", "model", "simulate", "sampling"),
    *("condense", "posterior", "fit", "effects", "checks", "refits", "page", "report"),
    *("records", "paper", "command", "notebook"),
]


def imported(source):
    """The full name of all that a source imports from the package, inside functions too."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape this test"
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return [name.split(".")[1:] for name in names if name.startswith("neighborwood.")]


def later_stages(stage, source):
    return {name[0] for name in imported(source)} - set(STAGES[: STAGES.index(stage) + 1])


def test_every_part_is_a_stage():
    assert {path.name for path in PACKAGE.iterdir() if path.name[0] != "_"} == set(STAGES)


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_imports_only_from_earlier_ones(stage):
    for file in (PACKAGE / stage).rglob("*.py"):
        assert not later_stages(stage, file.read_text()), file


@pytest.mark.parametrize(
    "source",
    [
        "from neighborwood.report.effect import EFFECT",
        "from neighborwood import report",
        "import neighborwood.report.effect",
        "def late():\n    from neighborwood.report import effect",
    ],
)
def test_an_import_from_a_later_stage_is_seen(source):
    assert later_stages("fit", source) == {"report"}


def computing(source):
    """The functions that a source takes from the stages that compute results."""
    stages = {"model", "condense", "posterior", "fit", "effects", "checks", "refits"}
    return [name[-1] for name in imported(source) if name[0] in stages and name[-1][0].islower()]


def test_report_chapters_compute_nothing():
    assert computing("from neighborwood.effects.reach import TOLERATED_SHARE, share_beyond") == [
        "share_beyond"
    ]
    for file in (PACKAGE / "report").glob("*.py"):
        assert not computing(file.read_text()), file
