from pathlib import Path

from neighborwood.config.simulate import SimulatedEntry
from neighborwood.job import reporting
from neighborwood.output import write_csv
from neighborwood.simulate.tables import simulate_tables

with reporting(snakemake):
    entry = SimulatedEntry.model_validate_json(snakemake.params.settings)
    for name, table in simulate_tables(entry).items():
        write_csv(table, Path(snakemake.output[name]))
