from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.plan.level_folders import write_levels

with reporting(snakemake):
    levels = Study.load(Path(snakemake.input.study)).split.fitted
    write_levels(levels, Path(snakemake.output.folders))
