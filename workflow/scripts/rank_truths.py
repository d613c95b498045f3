import logging

from neighborwood.base.job import reporting
from neighborwood.refits.calibration import calibration_ranks

with reporting(snakemake):
    logging.getLogger("neighborwood").setLevel(logging.WARNING)
    replicates = range(int(snakemake.wildcards.first), int(snakemake.wildcards.last) + 1)
    ranks = calibration_ranks(snakemake.wildcards.family, replicates, snakemake.params.seed)
    ranks.to_parquet(snakemake.output.ranks, index=False)
