from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.config.records import RecordsEntry
from neighborwood.records.tidy import build_series

with reporting(snakemake):
    params = snakemake.params
    series, audit = build_series(RecordsEntry(**params.settings), params.seed)
    series.notes.update(settings=params.settings, checksums=params.checksums)
    series.save(Path(snakemake.output.series))
    write_csv(audit, Path(snakemake.output.audit))
