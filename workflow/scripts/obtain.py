from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.paper.readers import READERS

with reporting(snakemake):
    for name, table in READERS[snakemake.params.study]().items():
        write_csv(table, Path(snakemake.output[name]))
