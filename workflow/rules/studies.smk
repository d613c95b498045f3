# Long studies of the method. Their code is with the benchmark's.

STUDY_JOBS = 3


rule study_job:
    input:
        compiled("neighborhood"),
    output:
        rows="results/benchmarks/{study,agreement|placebo|habitat|dispersal|alarms}/{job,[0-9]+}.parquet",
    log:
        "results/logs/benchmarks/{study}/{job}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(3000),
        runtime=minutes(60),
    params:
        seed=plan.config.seed,
        jobs=STUDY_JOBS,
        code=code("fit.py", stan="neighborhood", stage=STEM_MAP.fit),
        study=benchmark_code,
    script:
        "../scripts/study_job.py"


rule study_table:
    input:
        expand(rules.study_job.output.rows, job=range(STUDY_JOBS), allow_missing=True),
    output:
        table="results/benchmarks/{study,agreement|placebo|habitat|dispersal|alarms}.csv",
    log:
        "results/logs/benchmarks/{study}/table.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/study_table.py"


for study in ("agreement", "placebo", "habitat", "dispersal", "alarms"):

    rule:
        name:
            f"{study}_study"
        input:
            f"results/benchmarks/{study}.csv",
