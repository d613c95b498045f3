import logging

from neighborwood.checks.calibration import calibration_ranks
from neighborwood.job import reporting

with reporting(snakemake):
    logging.getLogger("neighborwood").setLevel(logging.WARNING)
    replicates = range(int(snakemake.wildcards.first), int(snakemake.wildcards.last) + 1)
    ranks = calibration_ranks(snakemake.wildcards.family, replicates, snakemake.params.seed)
    ranks.to_parquet(snakemake.output.ranks, index=False)
