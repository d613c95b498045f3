from pathlib import Path
from tempfile import TemporaryDirectory

from neighborwood.benchmark.command import time_command
from neighborwood.benchmark.compare import compare
from neighborwood.config.model import NeighborhoodModel
from neighborwood.job import reporting
from neighborwood.output import write_csv
from neighborwood.posterior import detail, load_posterior
from neighborwood.study import Study

with reporting(snakemake), TemporaryDirectory() as scratch:
    name = snakemake.wildcards.workload
    command = time_command(name, Path(scratch))
    results = Path(scratch) / "results" / name
    settings = detail(load_posterior(next(results.glob("*/posterior.nc"))), "settings")
    model = NeighborhoodModel(**{key: settings[key] for key in NeighborhoodModel.model_fields})
    python = Path(snakemake.input.peers) / "bin" / "python"
    table = compare(name, Study.load(results / "study"), model, python)
    write_csv(table.assign(**command), Path(snakemake.output[0]))
