from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.neighbors.files import read_segments
from neighborwood.refits.folds import score_fold, split

with reporting(snakemake):
    given, settings, fold = (
        snakemake.input,
        snakemake.params.settings,
        int(snakemake.wildcards.fold),
    )
    study = Study.load(Path(given.study))
    scores = score_fold(
        study,
        read_segments(Path(*given.segments)) if given.segments else None,
        ModelSettings(**settings["model"]),
        Sampling(**settings["sampling"]),
        split(study, fold=fold, **snakemake.params.split),
        settings["seed"] + fold,
        snakemake.threads,
    )
    scores.to_parquet(snakemake.output.scores, index=False)
