# The search for pairs, and segment vectors for each radius.


rule truncate:
    """Find all pairs within a radius."""
    input:
        study="results/{dataset}/study",
    output:
        pairs="results/{dataset}/pairs/{radius}.parquet",
    log:
        "results/logs/{dataset}/pairs/{radius}.log",
    wildcard_constraints:
        dataset=STEM_MAPS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 20),
        runtime=minutes(30, 1),
    params:
        code=code("truncate.py"),
    script:
        "../scripts/truncate.py"


rule segments:
    """Lay the neighbors within one radius end to end, with each row's count and position."""
    input:
        study="results/{dataset}/study",
        pairs=pairs_for_radius,
    output:
        folder=directory("results/{dataset}/segments/{radius}"),
    log:
        "results/logs/{dataset}/segments/{radius}.log",
    wildcard_constraints:
        dataset=STEM_MAPS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 0.1),
        runtime=minutes(30, 0.01),
    params:
        code=code("segments.py"),
    script:
        "../scripts/segments.py"
