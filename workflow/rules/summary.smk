# A dataset's estimates and diagnostics in one table.


rule summarize:
    input:
        posteriors,
    output:
        summary=report(
            "results/{dataset}/summary.csv",
            category="Estimates",
            labels={"dataset": "{dataset}"},
        ),
    log:
        "results/logs/{dataset}/summarize.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        scenarios=lambda w: plan[w.dataset].scenarios,
        labels=lambda w: plan[w.dataset].entry.labels,
        code=code("summarize.py"),
    script:
        "../scripts/summarize.py"


rule compare_levels:
    """The estimates of an entry's levels, side by side."""
    input:
        summaries=lambda w: [f"results/{one.name}/summary.csv" for one in leaves(w.whole)],
    output:
        **figure_files("results/{whole}/levels", "{whole}: levels"),
        summary="results/{whole}/summary.csv",
    log:
        "results/logs/{whole}/compare_levels.log",
    wildcard_constraints:
        whole=SPLIT_MAPS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        by=lambda w: plan[w.whole].entry.by,
        levels=lambda w: [one.level for one in leaves(w.whole)],
        code=code("compare_levels.py"),
    script:
        "../scripts/compare_levels.py"


ruleorder: compare_levels > summarize
