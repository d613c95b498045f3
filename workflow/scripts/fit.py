from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.neighbors.files import read_segments
from neighborwood.posterior.provenance import save_fit

with reporting(snakemake):
    settings, study = snakemake.params.settings, Study.load(Path(snakemake.input.study))
    segments = read_segments(Path(*snakemake.input.segments)) if snakemake.input.segments else None
    model, sampling = NeighborhoodModel(**settings["model"]), Sampling(**settings["sampling"])
    tree = fit_neighborhood(study, segments, model, sampling, settings["seed"], snakemake.threads)
    checksums = {one["file"]: one["sha256"] for one in study.notes["inputs"]}
    entry = {"data": study.notes["settings"]} | settings
    save_fit(tree, Path(snakemake.output.posterior), entry, checksums)
