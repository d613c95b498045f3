from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.posterior.comparison import compare, read_loo

with reporting(snakemake):
    folders = zip(snakemake.params.scenarios, map(Path, snakemake.input), strict=True)
    scores = {scenario: read_loo(folder) for scenario, folder in folders}
    write_csv(compare(scores, snakemake.params.scenarios), Path(snakemake.output.comparison))
