import logging
from pathlib import Path

from neighborwood.checks.fitted import model_of
from neighborwood.checks.leader import load_leader
from neighborwood.checks.power import power_replicates
from neighborwood.config.checks import Power
from neighborwood.job import reporting
from neighborwood.neighbors.files import read_segments
from neighborwood.output import write_csv
from neighborwood.study import Study

with reporting(snakemake):
    logging.getLogger("neighborwood").setLevel(logging.WARNING)
    scenario, tree = load_leader(Path(snakemake.input.comparison))
    by_radius = {float(folder.name): folder for folder in map(Path, snakemake.input.segments)}
    replicates = power_replicates(
        Study.load(Path(snakemake.input.study)),
        read_segments(by_radius[model_of(tree).radius]),
        tree,
        Power(**snakemake.params.settings),
        range(int(snakemake.wildcards.first), int(snakemake.wildcards.last) + 1),
        snakemake.params.seed,
    )
    write_csv(replicates.assign(scenario=scenario), Path(snakemake.output.replicates))
