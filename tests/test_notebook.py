"""The Python interface, as docs/python.md shows it."""

import re

import numpy as np
import pandas as pd
import pytest

import neighborwood as nw
from project import OWN_STAND, REPOSITORY, TRUTH, scenario, stem_map


def test_neighbors_equal_brute_force():
    rng = np.random.default_rng(1)
    plants = pd.DataFrame(
        {
            "gx": rng.integers(0, 9, 80),
            "gy": rng.integers(0, 9, 80),
            "site": rng.choice(["north", "south"], 80),
            "tree": rng.integers(0, 30, 80),
        },
        index=[f"stem {number}" for number in range(80)],
    )
    pairs = nw.find_neighbors(plants, 2, x="gx", y="gy", plot="site", individual="tree")
    expected = {
        (a.Index, b.Index, np.hypot(a.gx - b.gx, a.gy - b.gy))
        for a in plants.itertuples()
        for b in plants.itertuples()
        if a.site == b.site and a.tree != b.tree and np.hypot(a.gx - b.gx, a.gy - b.gy) <= 2
    }
    assert sorted(pairs.itertuples(index=False, name=None)) == sorted(expected)


def test_segment_vectors_allow_empty_neighborhoods_anywhere():
    vectors = nw.segment_vectors(pd.DataFrame({"x": [50, 0, 90, 3, 70], "y": [0, 0, 0, 4, 0]}), 5)
    assert [list(vector) for vector in vectors] == [
        [5, 5],
        [3, 1],
        [0, 1, 0, 1, 0],
        [1, 1, 2, 2, 3],
    ]


def test_a_missing_coordinate_is_refused():
    with pytest.raises(nw.InputError, match="column 'y'"):
        nw.find_neighbors(pd.DataFrame({"x": [1, 2], "y": [1, None]}), 5)


def test_a_notebook_gets_the_draws_of_the_workflow(project):
    stem_map().to_csv(project.folder / OWN_STAND["plants"], index=False)
    project.configure({"stand": OWN_STAND})
    project.run("results/stand/summary.csv")
    built = nw.load_result(project.results / "stand")
    fitted = nw.fit_entry(OWN_STAND | {"plants": stem_map()}, name="stand")
    assert fitted.fits[scenario()]["posterior"].equals(built.fits[scenario()]["posterior"])
    assert fitted.scenarios == built.scenarios


def test_one_level_is_fitted_at_a_time():
    entry = OWN_STAND | {"plants": (plants := stem_map(species=2)), "by": "species"}
    with pytest.raises(nw.InputError, match="sp1, sp2"):
        nw.fit_entry(entry)
    assert len(nw.fit_entry(entry, level="sp2").data.focal) == sum(plants["species"] == "sp2")


def test_the_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stem_map().to_csv("stems.csv", index=False)
    page = (REPOSITORY / "docs" / "python.md").read_text("utf-8")
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if "load_result" not in example:
            exec(example, names)
    decay = names["result"].summary.query("parameter == 'decay' and kernel == 'exponential'")
    assert abs(decay["mean"].item() - TRUTH["decay"]) < 4 * decay["sd"].item()
    assert (tmp_path / "effect.pdf").read_bytes().startswith(b"%PDF")


def test_first_records_are_fitted_and_drawn():
    aliens = np.random.default_rng(1).poisson(np.exp(0.03 * np.arange(60)))
    records = pd.DataFrame({"year": range(1950, 2010), "aliens": aliens})
    result = nw.fit_entry({"records": records, "model": "naive"})
    trend = result.summary.set_index("parameter").loc["trend"]
    assert abs(trend["mean"] - 0.03) < 4 * trend["sd"]
    assert nw.draw_figures(result)["introductions"].axes[0].has_data()
