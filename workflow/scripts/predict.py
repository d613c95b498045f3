from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.base.study import Study
from neighborwood.config.files import Source
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.effects.prediction import predict
from neighborwood.posterior.leader import load_leader
from neighborwood.tidy.prediction import study_for_prediction

with reporting(snakemake):
    fitted = Study.load(Path(snakemake.input.study))
    settings = TidySettings.model_validate(fitted.recipe.settings)
    source = Source.model_validate_json(snakemake.params.source)
    new, audit = study_for_prediction(settings, source, fitted)
    scenario, posterior = load_leader(Path(snakemake.input.comparison), fitted)
    plants, change = predict(new, fitted, posterior, snakemake.params.seed)
    write_csv(plants, Path(snakemake.output.plants))
    write_csv(change.assign(scenario=scenario), Path(snakemake.output.change))
    write_csv(audit, Path(snakemake.output.audit))
