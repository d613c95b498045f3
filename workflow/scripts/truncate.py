from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.neighbors.files import write_pairs

with reporting(snakemake):
    study = Study.load(Path(snakemake.input.study))
    write_pairs(study, float(snakemake.wildcards.radius), Path(snakemake.output.pairs))
