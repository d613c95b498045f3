from pathlib import Path

from neighborwood.job import reporting
from neighborwood.neighbors.files import write_segments
from neighborwood.study import Study
from neighborwood.tidy.reach import refuse_unreached

with reporting(snakemake):
    study, radius = Study.load(Path(snakemake.input.study)), float(snakemake.wildcards.radius)
    refuse_unreached(study, radius)
    write_segments(study, Path(snakemake.input.pairs), radius, Path(snakemake.output.folder))
