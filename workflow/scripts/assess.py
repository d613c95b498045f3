from pathlib import Path

from neighborwood.checks.assessment import assess
from neighborwood.job import reporting
from neighborwood.neighbors.files import read_segments
from neighborwood.posterior import load_posterior
from neighborwood.study import Study

with reporting(snakemake):
    given, folder = snakemake.input, Path(snakemake.output.folder)
    segments = read_segments(Path(*given.segments)) if given.segments else None
    study, tree = Study.load(Path(given.study)), load_posterior(Path(given.posterior))
    folder.mkdir(exist_ok=True)
    if assessment := assess(study, segments, tree, snakemake.params.seed):
        assessment.save(folder)
