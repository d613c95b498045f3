import logging
import sys

from neighborwood.base.job import reporting
from neighborwood.base.paths import ROOT

sys.path.insert(0, str(ROOT / "tests"))
from benchmarks.studies import run_job

with reporting(snakemake):
    logging.getLogger("neighborwood").setLevel(logging.WARNING)
    study, job = snakemake.wildcards.study, int(snakemake.wildcards.job)
    rows = run_job(study, job, snakemake.params.jobs, snakemake.params.seed)
    rows.to_parquet(snakemake.output.rows, index=False)
