from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.config.records import RecordsEntry
from neighborwood.records.design import check_entry
from neighborwood.records.series import Series

with reporting(snakemake):
    entry = RecordsEntry.model_validate_json(snakemake.params.entry)
    check_entry(Series.load(Path(snakemake.input.series)), entry)
