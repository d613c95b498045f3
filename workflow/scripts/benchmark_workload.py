import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.base.paths import ROOT
from neighborwood.base.study import Study
from neighborwood.posterior.posterior import settings_of
from neighborwood.posterior.stored import load_posterior

sys.path.insert(0, str(ROOT / "tests"))
from benchmarks.command import time_command
from benchmarks.compare import compare

with reporting(snakemake), TemporaryDirectory() as scratch:
    name = snakemake.wildcards.workload
    command = time_command(name, Path(scratch))
    results = Path(scratch) / "results" / name
    settings = settings_of(load_posterior(next(results.glob("*/posterior.nc"))))
    python = Path(snakemake.input.peers) / "bin" / "python"
    rscript = Path(snakemake.input.r).resolve() / "bin" / "Rscript"
    table = compare(name, Study.load(results / "study"), settings, python, rscript)
    write_csv(table.assign(**command), Path(snakemake.output[0]))
