from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.plan.kinds import KINDS
from neighborwood.posterior.provenance import save_fit

with reporting(snakemake):
    folder, further = Path(snakemake.input[0]), map(Path, snakemake.input.get("segments", []))
    kind = KINDS[folder.name]
    tree = kind.fit(kind.load(folder), snakemake.params.settings, snakemake.threads, *further)
    save_fit(tree, Path(snakemake.output.posterior))
