"""From files as a field crew would bring them to a converged fit, through the Snakefile."""

import numpy as np
import pandas as pd
import yaml
from scipy.spatial.distance import cdist

from neighborwood.base.study import Study
from project import REPOSITORY

TRUTH = {"intercept": 4, "effect": -0.08, "decay": 0.35, "size_exponent": 0.8, "sigma": 0.15}
RADIUS, SIDE = 7, 40


def surveyed_plot(name, n, rng):
    """Growth in a forest that goes on beyond the plot, computed here from the equation."""
    trees = pd.DataFrame(rng.uniform(-RADIUS, SIDE + RADIUS, (n, 2)).round(1), columns=["x", "y"])
    trees["tree"] = np.arange(n)
    twins = trees.sample(n // 10, random_state=rng).assign(tree=lambda rows: rows["tree"] + n)
    stems = pd.concat([trees, twins, trees.sample(n // 8, random_state=rng)], ignore_index=True)
    stems["dbh"] = rng.lognormal(2.5, 0.5, len(stems)).round(1)

    distance = cdist(stems[["x", "y"]], stems[["x", "y"]])
    counts = (distance <= RADIUS + 1e-9) & np.not_equal.outer(*[stems["tree"].to_numpy()] * 2)
    crowding = (counts * np.exp(-TRUTH["decay"] * distance)) @ stems["dbh"] ** TRUTH[
        "size_exponent"
    ]
    growth = rng.normal(TRUTH["intercept"] + TRUTH["effect"] * crowding, TRUTH["sigma"])
    stems["growth"] = np.where(rng.random(len(stems)) < 0.2, np.nan, growth)
    return stems[stems["x"].between(0, SIDE) & stems["y"].between(0, SIDE)].assign(site=name)


def test_three_plots_with_edges_shared_spots_and_gaps_give_the_true_values(project):
    rng = np.random.default_rng(1)
    stems = pd.concat(surveyed_plot(*plot, rng) for plot in (("a", 350), ("b", 450), ("c", 550)))
    shuffled = stems.sample(frac=1, random_state=rng)
    shuffled.to_csv(project.folder / "stems.csv", sep=";", decimal=",", na_rep="NA", index=False)
    entry = {
        "plants": "stems.csv",
        "columns": {"size": "dbh", "plot": "site", "individual": "tree"},
        "response": "growth",
        "family": "normal",
        "radius": RADIUS,
    }
    project.configure({"stand": entry, "edges_ignored": entry | {"boundary": "none"}})
    project.run("results/stand/summary.csv", "results/edges_ignored/summary.csv")

    def errors_in_sd(dataset):
        summary = project.table(f"{dataset}/summary.csv").set_index("parameter")
        assert summary["converged"].all()
        assert set(summary.index) > {*TRUTH, "group_sd[plot]"}
        return ((summary["mean"] - pd.Series(TRUTH)) / summary["sd"]).abs()

    assert errors_in_sd("stand").max() < 3.5
    assert errors_in_sd("edges_ignored").max() > 6
    audit = project.table("stand/audit.csv")
    assert audit["row"].tolist() == list(range(2, len(stems) + 2))
    assert (audit["reason"] == "no response").sum() == stems["growth"].isna().sum()


def fit_example(project, name):
    example = (REPOSITORY / "docs" / "examples" / f"{name}.yaml").read_text("utf-8")
    project.configure(yaml.safe_load(example)["datasets"])
    project.run(f"results/{name}/summary.csv")
    summary = project.table(f"{name}/summary.csv").set_index("parameter")
    assert summary["converged"].all()
    return summary, Study.load(project.results / name / "study")


def test_the_lodgepole_example(project, published_data):
    summary, study = fit_example(project, "lodgepole")
    assert summary.loc["effect", "q97.5"] < 0
    trees = pd.read_csv(published_data / "input_individual_trees.csv")
    focal = project.table("lodgepole/audit.csv")["role"] == "focal"
    # The file has its authors' own yearly increments.
    np.testing.assert_allclose(study.focal["response"], trees["Dia_04_18"][focal], atol=1e-8)


def test_the_scbi_example(project, published_data):
    summary, study = fit_example(project, "scbi_hickory")
    assert {"effect[conspecific]", "effect[heterospecific]"} <= set(summary.index)
    assert len(study.plants) == 45_355
    assert len(project.table("scbi_hickory/audit.csv").query("role != 'altered'")) == 2 * 72_555
