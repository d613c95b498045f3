from pathlib import Path

from neighborwood.job import reporting
from neighborwood.plan.levels import write_levels
from neighborwood.study import Study

with reporting(snakemake):
    levels = Study.load(Path(snakemake.input.study)).notes["levels"]
    write_levels(levels, Path(snakemake.output.folders))
