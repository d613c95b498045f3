import logging
from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.base.study import Study
from neighborwood.config.checks import Power
from neighborwood.neighbors.files import read_segments
from neighborwood.posterior.leader import load_leader
from neighborwood.refits.power import power_replicates

with reporting(snakemake):
    logging.getLogger("neighborwood").setLevel(logging.WARNING)
    study = Study.load(Path(snakemake.input.study))
    scenario, posterior = load_leader(Path(snakemake.input.comparison), study)
    by_radius = {float(folder.name): folder for folder in map(Path, snakemake.input.segments)}
    replicates = power_replicates(
        study,
        read_segments(by_radius[posterior.settings.radius]),
        posterior,
        Power(**snakemake.params.settings),
        range(int(snakemake.wildcards.first), int(snakemake.wildcards.last) + 1),
        snakemake.params.seed,
    )
    write_csv(replicates.assign(scenario=scenario), Path(snakemake.output.replicates))
