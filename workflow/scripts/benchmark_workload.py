from pathlib import Path
from tempfile import TemporaryDirectory

from neighborwood.benchmark.command import time_command
from neighborwood.benchmark.compare import compare
from neighborwood.checks.fitted import model_of
from neighborwood.job import reporting
from neighborwood.output import write_csv
from neighborwood.posterior import load_posterior
from neighborwood.study import Study

with reporting(snakemake), TemporaryDirectory() as scratch:
    name = snakemake.wildcards.workload
    command = time_command(name, Path(scratch))
    results = Path(scratch) / "results" / name
    model = model_of(load_posterior(next(results.glob("*/posterior.nc"))))
    python = Path(snakemake.input.peers) / "bin" / "python"
    table = compare(name, Study.load(results / "study"), model, python)
    write_csv(table.assign(**command), Path(snakemake.output[0]))
