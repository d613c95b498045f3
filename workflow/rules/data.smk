# From an address, a design or a user's files to tidy tables.

from neighborwood.config.root import SIMULATED_TABLE
from neighborwood.config.simulate import SimulatedEntry
from neighborwood.plan.published import TABLES


rule obtain_figs:
    """Fetch a study's published files and write them as ordinary tables."""
    output:
        sites=f"{TABLES}/strangler_fig/sites.csv",
        pairs=f"{TABLES}/strangler_fig/pairs.csv",
    log:
        "results/logs/strangler_fig/obtain.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        study="strangler_fig",
        code=code("obtain.py"),
    script:
        "../scripts/obtain.py"


use rule obtain_figs as obtain_seeds with:
    output:
        sites=f"{TABLES}/germination/sites.csv",
        pairs=f"{TABLES}/germination/pairs.csv",
        original_draws=f"{TABLES}/germination/original_draws.csv",
    log:
        "results/logs/germination/obtain.log",
    params:
        study="germination",
        code=code("obtain.py"),


rule simulate_map:
    output:
        plants=SIMULATED_TABLE.replace("{table}", "plants"),
    log:
        "results/logs/{dataset}/simulate.log",
    wildcard_constraints:
        dataset=plan.pattern(lambda one: one.simulates, whole=True),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(2000),
        runtime=minutes(),
    params:
        settings=lambda w: as_json(SimulatedEntry.of(plan[w.dataset].entry)),
        code=code("simulate.py"),
    script:
        "../scripts/simulate.py"


use rule simulate_map as simulate_sites with:
    output:
        sites=SIMULATED_TABLE.replace("{table}", "sites"),
        pairs=SIMULATED_TABLE.replace("{table}", "pairs"),


rule tidy:
    """Decide which rows are focal, which are neighbors, and why the rest are left out."""
    input:
        data_files,
    output:
        study=directory("results/{dataset}/study"),
        audit="results/{dataset}/audit.csv",
    log:
        "results/logs/{dataset}/tidy.log",
    wildcard_constraints:
        dataset=plan.pattern(lambda one: not one.is_records, whole=True),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 40),
        runtime=minutes(),
    params:
        settings=settings_of_data,
        checksums=data_checksums,
        code=code("tidy.py", stage=STEM_MAP.tidy),
    script:
        "../scripts/tidy.py"


checkpoint list_levels:
    input:
        data=lambda w: f"results/{w.dataset}/{kind_of(plan[w.dataset]).folder}",
    output:
        folders=LEVELS,
    log:
        "results/logs/{dataset}/list_levels.log",
    wildcard_constraints:
        dataset=SPLIT,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("list_levels.py", stage=STEM_MAP.levels),
    script:
        "../scripts/list_levels.py"


rule select_level:
    input:
        data="results/{whole}/study",
        audit="results/{whole}/audit.csv",
        folders=LEVELS.replace("dataset", "whole"),
    output:
        data=directory("results/{whole}/by/{level}/study"),
        audit="results/{whole}/by/{level}/audit.csv",
    log:
        "results/logs/{whole}/by/{level}/select_level.log",
    wildcard_constraints:
        whole=SPLIT_MAPS,
        level="[^/]+",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("select_level.py", stage=STEM_MAP.at_level),
    script:
        "../scripts/select_level.py"


rule draw_plot_map:
    input:
        study="results/{dataset}/study",
    output:
        **figure_files("results/{dataset}/map", "{dataset}: map"),
    log:
        "results/logs/{dataset}/draw_plot_map.log",
    wildcard_constraints:
        dataset=STEM_MAPS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 20),
        runtime=minutes(),
    params:
        code=code("draw_plot_map.py"),
    script:
        "../scripts/draw_plot_map.py"


DATASET_OUTPUTS.append(
    lambda one: [] if one.is_records or one.entry.pairs else [f"results/{one.name}/map.png"]
)


rule check:
    """Validate every entry and its data, without compiling or fitting."""
    input:
        lambda w: [file for one in checked_datasets() for file in files_of(one)],
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        names=lambda w: [one.name for one in checked_datasets()],
    script:
        "../scripts/check.py"
