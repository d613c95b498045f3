from pathlib import Path

import pandas as pd

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.checks.assessment import Assessment
from neighborwood.posterior.comparison import leading_scenario

with reporting(snakemake):
    comparison, table = Path(snakemake.input.comparison), pd.DataFrame(columns=["scenario"])
    if leader := leading_scenario(pd.read_csv(comparison)):
        checks = Assessment.load(comparison.parent / leader / "checks")
        table = checks.dispersal if snakemake.wildcards.table == "dispersal" else checks.by_level
        table.insert(0, "scenario", leader)
    named = table.rename(columns={"median": "q50", "low": "q2.5", "high": "q97.5"})
    write_csv(named, Path(snakemake.output.table))
