from pathlib import Path

from neighborwood.checks.comparison import compare, read_loo
from neighborwood.job import reporting
from neighborwood.output import write_csv

with reporting(snakemake):
    scores = {folder.parent.name: read_loo(folder) for folder in map(Path, snakemake.input)}
    write_csv(compare(scores, snakemake.params.scenarios), Path(snakemake.output.comparison))
