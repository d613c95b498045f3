from collections import defaultdict
from pathlib import Path

import pandas as pd

from neighborwood.checks.folds import compare_folds
from neighborwood.job import reporting
from neighborwood.output import write_csv

with reporting(snakemake):
    folds = defaultdict(list)
    for file in map(Path, snakemake.input):
        folds[file.parents[1].name].append(pd.read_parquet(file))
    table = compare_folds(folds, snakemake.params.scenarios)
    write_csv(table.assign(**snakemake.params.split), Path(snakemake.output.table))
