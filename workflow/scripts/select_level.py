import shutil
from pathlib import Path

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.plan.level_folders import read_levels
from neighborwood.tidy.by_level import level_study

with reporting(snakemake):
    levels, folder = read_levels(Path(snakemake.input.folders)), snakemake.wildcards.level
    if folder not in levels:
        raise InputError(f"No such level gets a model. {suggest(folder, levels)}")
    study = level_study(Study.load(Path(snakemake.input.study)), levels[folder])
    study.save(Path(snakemake.output.study))
    shutil.copyfile(snakemake.input.audit, snakemake.output.audit)
