from collections import defaultdict
from pathlib import Path

import pandas as pd

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.refits.folds import compare_folds

with reporting(snakemake):
    folds = defaultdict(list)
    for file in map(Path, snakemake.input):
        folds[file.parents[1].name].append(pd.read_parquet(file))
    table = compare_folds(folds, snakemake.params.scenarios)
    write_csv(table.assign(**snakemake.params.split), Path(snakemake.output.table))
