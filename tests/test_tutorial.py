"""The tutorial's own files and commands, and what it says they give."""

import re
import shlex

import pytest

from project import REPOSITORY

TEXT = (REPOSITORY / "docs" / "tutorial.md").read_text("utf-8")


def follow(project):
    printed = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", TEXT, re.DOTALL):
        if language == "yaml":
            (project.folder / block.split()[1]).write_text(block, "utf-8")
        elif language == "sh":
            for line in block.splitlines():
                snakemake = f"snakemake --snakefile {shlex.quote(str(REPOSITORY / 'Snakefile'))}"
                printed += project.call(shlex.split(line.replace("envs/run snakemake", snakemake)))
        else:
            assert block in printed


def test_the_tutorial_runs_and_tells_the_truth(project):
    follow(project)
    for name in re.findall(r"^\| `(\w+\.\w+)` \|", TEXT, re.MULTILINE):
        assert (project.results / "stand" / name).is_file()

    summary = project.table("stand/summary.csv")
    assert summary["converged"].all()
    fitted = summary[summary["kernel"] == "exponential"].set_index("parameter")
    rows = re.findall(r"^\| `(\S+)` \|" + r" (-?[\d.]+) \|" * 4, TEXT, re.MULTILINE)
    assert len(rows) == 5
    for name, truth, *stated in rows:
        row = fitted.loc[name]
        assert abs(row["mean"] - float(truth)) < 3 * row["sd"]
        found = row[["mean", "q2.5", "q97.5"]].tolist()
        assert found == pytest.approx(list(map(float, stated)), abs=0.4 * row["sd"])

    comparison = project.table("stand/comparison.csv").set_index("kernel")
    assert comparison.loc["flat", "elpd_diff"] < -4 * comparison.loc["flat", "diff_se"]
