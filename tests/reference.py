"""Posteriors of the published field studies, worked out without this project's code.

Run as a script, it compares a folder of results with them: python tests/reference.py results
"""

import sys
from pathlib import Path

import pandas as pd

TOLERANCE_SD = 0.2
# Mean and sd, by importance sampling (fig), 20,000 draws (germination) and quadrature (medfish).
REFERENCE = {
    "strangler_fig": {
        "a": (0.0249, 0.0121),
        "b": (11.69, 4.33),
        "c": (101.3, 61.0),
        "phi": (1.863, 0.750),
    },
    "germination": {
        "mu": (-2.421, 0.172),
        "b": (-0.790, 0.230),
        "a": (-0.0297, 0.0081),
        "ger": (0.214, 0.137),
        "sigma_plot": (1.361, 0.145),
    },
    "medfish": {"b0": (1.670, 0.040), "b1": (0.0065, 0.0024), "undiscovered": (355.5, 59.5)},
}


def gaps(results):
    """How far each posterior mean is from its reference, in posterior sd."""
    found = {}
    for dataset, references in REFERENCE.items():
        summary = pd.read_csv(results / dataset / "summary.csv")
        if dataset == "medfish":
            summary = summary.query("model == 'published'")
        for scenario, rows in summary.groupby("scenario"):
            means = rows.set_index("label")["mean"]
            for label, (mean, sd) in references.items():
                found[dataset, scenario, label] = abs(means[label] - mean) / sd
    return pd.Series(found)


def unconverged(results):
    summaries = pd.concat(map(pd.read_csv, results.glob("*/summary.csv")))
    return sorted(set(summaries.loc[~summaries["converged"], "scenario"]))


if __name__ == "__main__":
    found, failed = gaps(Path(sys.argv[1])), unconverged(Path(sys.argv[1]))
    print(f"Largest gap: {found.max():.3f} sd, in {found.idxmax()}. Not converged: {failed}")
    sys.exit(bool(found.max() > TOLERANCE_SD or failed))
