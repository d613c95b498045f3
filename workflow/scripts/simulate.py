from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.config.simulate import SimulatedEntry
from neighborwood.simulate.tables import simulate_tables

with reporting(snakemake):
    entry = SimulatedEntry.model_validate_json(snakemake.params.settings)
    for name, table in simulate_tables(entry).items():
        write_csv(table, Path(snakemake.output[name]))
