from neighborwood.base.job import reporting
from neighborwood.command.check import check_datasets
from neighborwood.plan.datasets import Plan

with reporting(snakemake):
    plan = Plan(snakemake.config)
    check_datasets([plan[name] for name in snakemake.params.names])
