from neighborwood.job import reporting
from neighborwood.plan.datasets import Plan
from neighborwood.validation import check_datasets

with reporting(snakemake):
    plan = Plan(snakemake.config)
    check_datasets([plan[name] for name in snakemake.params.names])
