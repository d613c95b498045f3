"""First records: from a file to a series, its fits, and what is said about them."""


rule tidy_records:
    """Give every calendar year its counts."""
    input:
        data_files,
    output:
        series=directory("results/{dataset}/series"),
        audit="results/{dataset}/audit.csv",
    log:
        "results/logs/{dataset}/tidy.log",
    wildcard_constraints:
        dataset=RECORDS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda w: plan[w.dataset].entry.tidy_settings(),
        seed=lambda w: plan[w.dataset].entry.simulate_records and plan[w.dataset].seed("history"),
        checksums=data_checksums,
        code=code("tidy_records.py"),
    script:
        "../scripts/tidy_records.py"


rule check_records:
    """Refuse a scenario that cannot be fitted before any is."""
    input:
        series=rules.tidy_records.output.series,
    output:
        touch("results/logs/{dataset}/checked"),
    log:
        "results/logs/{dataset}/check.log",
    wildcard_constraints:
        dataset=RECORDS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        entry=lambda w: plan[w.dataset].entry.model_dump_json(exclude={"sampling", "labels"}),
        code=code("check_records.py"),
    script:
        "../scripts/check_records.py"


rule fit_records:
    input:
        series=rules.tidy_records.output.series,
        # A change to another scenario is checked again, but refits nothing here.
        checked=ancient("results/logs/{dataset}/checked"),
        program=compiled("discovery"),
    output:
        **FIT_FILES,
    log:
        "results/logs/{dataset}/{scenario}/fit.log",
    benchmark:
        "results/logs/{dataset}/{scenario}/fit.tsv"
    wildcard_constraints:
        dataset=RECORDS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        settings=lambda w: plan[w.dataset].fit_settings(w.scenario),
        code=code("fit_records.py", stan="discovery"),
    script:
        "../scripts/fit_records.py"


rule fit_histories:
    """Fifty simulated histories, each under three models."""
    input:
        compiled("discovery"),
    output:
        "results/tables/coverage/{batch}.csv",
    log:
        "results/logs/tables/coverage/{batch}.log",
    wildcard_constraints:
        batch=r"\d+",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        histories=lambda w: [50 * int(w.batch) + number for number in range(50)],
        seed=plan.config.seed,
        code=code("fit_histories.py", stan="discovery"),
    script:
        "../scripts/fit_histories.py"


rule coverage:
    """How often the 90% intervals of the records models hold the truth, in 500 histories."""
    input:
        expand(rules.fit_histories.output, batch=range(10)),
    output:
        "results/tables/coverage.csv",
    log:
        "results/logs/tables/coverage.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("coverage_table.py"),
    script:
        "../scripts/coverage_table.py"
