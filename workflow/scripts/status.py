from neighborwood.base.job import reporting
from neighborwood.plan.datasets import Plan
from neighborwood.plan.status import Status

with reporting(snakemake):
    Status(Plan(snakemake.config)).write()
