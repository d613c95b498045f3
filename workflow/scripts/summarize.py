from pathlib import Path

from neighborwood.estimates import summary_table
from neighborwood.job import reporting
from neighborwood.output import write_csv
from neighborwood.posterior import load_posterior

with reporting(snakemake):
    fits = (load_posterior(Path(file)) for file in snakemake.input)
    table = summary_table(snakemake.params.scenarios, fits, snakemake.params.labels)
    write_csv(table, Path(snakemake.output.summary))
