import logging
from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.records.coverage import fit_histories

with reporting(snakemake):
    logging.getLogger("neighborwood.sampling").setLevel(logging.WARNING)
    fits = fit_histories(snakemake.params.histories, snakemake.params.seed)
    write_csv(fits, Path(snakemake.output[0]))
