from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.checks.assessment import assess
from neighborwood.neighbors.files import read_segments
from neighborwood.posterior.posterior import Posterior
from neighborwood.posterior.stored import load_posterior

with reporting(snakemake):
    given, folder = snakemake.input, Path(snakemake.output.folder)
    segments = read_segments(Path(*given.segments)) if given.segments else None
    study, tree = Study.load(Path(given.study)), load_posterior(Path(given.posterior))
    folder.mkdir(exist_ok=True)
    if assessment := assess(study, segments, Posterior.of(tree, study), snakemake.params.seed):
        assessment.save(folder)
