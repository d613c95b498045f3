from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.plan.kinds import KINDS
from neighborwood.plan.level_folders import write_levels

with reporting(snakemake):
    kind = KINDS[(folder := Path(snakemake.input.data)).name]
    write_levels(kind.levels(kind.load(folder)), Path(snakemake.output.folders))
