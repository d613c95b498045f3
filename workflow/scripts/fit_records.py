from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.config.records import RecordsModel
from neighborwood.config.sampling import Sampling
from neighborwood.posterior.provenance import save_fit
from neighborwood.records.fit import fit_records
from neighborwood.records.series import Series

with reporting(snakemake):
    settings, series = snakemake.params.settings, Series.load(Path(snakemake.input.series))
    model, sampling = RecordsModel(**settings["model"]), Sampling(**settings["sampling"])
    tree = fit_records(series, model, sampling, settings["seed"], snakemake.threads)
    entry = {"data": series.notes["settings"]} | settings
    save_fit(tree, Path(snakemake.output.posterior), entry, series.notes["checksums"])
