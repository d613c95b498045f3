import shutil
from pathlib import Path

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.job import reporting
from neighborwood.plan.kinds import KINDS
from neighborwood.plan.level_folders import read_levels

with reporting(snakemake):
    levels, folder = read_levels(Path(snakemake.input.folders)), snakemake.wildcards.level
    if folder not in levels:
        raise InputError(f"No such level gets a model. {suggest(folder, levels)}")
    kind = KINDS[(whole := Path(snakemake.input.data)).name]
    kind.at_level(kind.load(whole), levels[folder]).save(Path(snakemake.output.data))
    shutil.copyfile(snakemake.input.audit, snakemake.output.audit)
