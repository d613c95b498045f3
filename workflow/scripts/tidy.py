from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.plan.kinds import KINDS

with reporting(snakemake):
    folder = Path(snakemake.output[0])
    data, audit = KINDS[folder.name].tidy(snakemake.params.settings)
    data.save(folder)
    write_csv(audit, Path(snakemake.output.audit))
