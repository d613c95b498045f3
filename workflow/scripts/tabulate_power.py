from pathlib import Path

import pandas as pd

from neighborwood.checks.power import power_table
from neighborwood.job import reporting
from neighborwood.output import write_csv

with reporting(snakemake):
    replicates = pd.concat(map(pd.read_csv, snakemake.input))
    table = power_table(replicates).assign(scenario=replicates["scenario"].iloc[0])
    write_csv(table, Path(snakemake.output.table))
