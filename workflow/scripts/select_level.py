import shutil
from pathlib import Path

from neighborwood.errors import InputError, suggest
from neighborwood.job import reporting
from neighborwood.plan.levels import read_levels
from neighborwood.study import Study
from neighborwood.tidy.levels import level_study

with reporting(snakemake):
    levels, folder = read_levels(Path(snakemake.input.folders)), snakemake.wildcards.level
    if folder not in levels:
        raise InputError(f"No such level gets a model. {suggest(folder, levels)}")
    study = level_study(Study.load(Path(snakemake.input.study)), levels[folder])
    study.save(Path(snakemake.output.study))
    shutil.copyfile(snakemake.input.audit, snakemake.output.audit)
