from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.sampling.compile import compiled

with reporting(snakemake):
    Path(snakemake.output[0]).write_text(f"{compiled(snakemake.wildcards.program)}\n", "utf-8")
