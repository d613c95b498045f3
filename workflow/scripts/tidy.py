import json
from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.build import build_study

with reporting(snakemake):
    study, audit = build_study(TidySettings.model_validate_json(snakemake.params.settings))
    study.notes["settings"] = json.loads(snakemake.params.settings)
    study.save(Path(snakemake.output.study))
    write_csv(audit, Path(snakemake.output.audit))
