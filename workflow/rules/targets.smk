# What each named target consists of. Only here is a stand-in chosen over published data.

import yaml

from neighborwood.plan.published import (
    FIGURE_DATASETS,
    FILES,
    TABLES,
    how_to_supply,
    published_files,
)

# Each takes a dataset, and gives files that belong to its target.
DATASET_OUTPUTS = []
BENCHMARKS = ROOT / "tests" / "benchmarks"


def dataset_outputs(name):
    name += plan.origin(name)
    outputs = [f"results/{name}/summary.csv", f"results/{name}/audit.csv"]
    if plan[name].stand_in:
        return outputs
    if plan[name].splits:
        outputs.append(f"results/{name}/levels.png")
    for dataset in leaves(name):
        outputs += fits_of(dataset)
        outputs += [file for listed in DATASET_OUTPUTS for file in listed(dataset)]
    for variant in plan[name].variants.values():
        outputs += dataset_outputs(variant.name)
    return outputs


def figure_outputs(name):
    origin = plan.origin(*FIGURE_DATASETS[name])
    return [f"results/figures/{name}{origin}.{kind}" for kind in ("png", "pdf", "csv")]


def published_datasets():
    names = {name: None for one in plan.figures for name in FIGURE_DATASETS[one]}
    return [plan[name + plan.origin(name)] for name in names]


def original_draws(dataset):
    """Those of the original germination study, which come with its data."""
    is_published = published_files(dataset) == FILES["germination"]
    return [f"{TABLES}/germination/original_draws.csv"] if is_published else []


def growth_entry(wildcards):
    if "fig5" not in plan.figures:
        return {}
    entry = plan["simulated_growth"].entry
    return {"truth": entry.simulate.truth, "labels": entry.labels}


def paper_outputs():
    tables = ["results/tables/reproduction.csv"] if plan.figures else []
    if "fig5" in plan.figures:
        tables.append("results/tables/growth_summary.csv")
    return [file for name in plan.figures for file in figure_outputs(name)] + tables


@plain_errors()
def strict_paper_outputs(wildcards):
    if missing := plan.missing_files(*plan.datasets):
        raise InputError(how_to_supply(missing))
    return paper_outputs()


def default_outputs(wildcards):
    outputs = [file for name in plan.by_default for file in dataset_outputs(name)]
    return outputs + (paper_outputs() if plan.config.reproduce else [])


def checked_datasets():
    entries = [plan[name + plan.origin(name)] for name in plan.by_default]
    return [one for entry in entries for one in (entry, *entry.variants.values())]


@plain_errors()
def refuse_taken_names():
    plan.refuse_names([rule.name for rule in workflow.rules] + list(FIGURE_DATASETS))


@plain_errors()
def benchmark_code(wildcards):
    if not BENCHMARKS.is_dir():
        raise InputError("The benchmark and the studies run from a clone of the repository only.")
    return [checksum(file) for file in sorted(BENCHMARKS.glob("*.*"))]


def workload_tables(wildcards):
    benchmark_code(wildcards)
    names = yaml.safe_load((BENCHMARKS / "workloads.yaml").read_bytes())["datasets"]
    return [f"results/benchmarks/workloads/{name}.csv" for name in names]
