from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.posterior.comparison import compare, read_loo

with reporting(snakemake):
    scores = {folder.parent.name: read_loo(folder) for folder in map(Path, snakemake.input)}
    write_csv(compare(scores, snakemake.params.scenarios), Path(snakemake.output.comparison))
