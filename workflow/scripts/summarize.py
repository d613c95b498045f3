from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.posterior.estimates import summary_table
from neighborwood.posterior.stored import load_posterior

with reporting(snakemake):
    fits = (load_posterior(Path(file)) for file in snakemake.input)
    table = summary_table(snakemake.params.scenarios, fits, snakemake.params.labels)
    write_csv(table, Path(snakemake.output.summary))
