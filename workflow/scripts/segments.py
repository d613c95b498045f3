from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.neighbors.files import write_segments
from neighborwood.tidy.reach import refuse_unreached

with reporting(snakemake):
    study, radius = Study.load(Path(snakemake.input.study)), float(snakemake.wildcards.radius)
    refuse_unreached(study, radius)
    write_segments(study, Path(snakemake.input.pairs), radius, Path(snakemake.output.folder))
