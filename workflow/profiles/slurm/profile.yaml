# Rules ask for memory and time by the size of their input, and for twice as much at each retry.
# docs/running.md shows how to name an account and a partition.
executor: slurm
jobs: 100
local-cores: 2
retries: 2
keep-going: true
latency-wait: 60
default-resources:
  mem_mb: 2000 * 2 ** (attempt - 1)
  runtime: 60 * 2 ** (attempt - 1)
