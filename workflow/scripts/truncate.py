from pathlib import Path

from neighborwood.job import reporting
from neighborwood.neighbors.files import write_pairs
from neighborwood.study import Study

with reporting(snakemake):
    study = Study.load(Path(snakemake.input.study))
    write_pairs(study, float(snakemake.wildcards.radius), Path(snakemake.output.pairs))
