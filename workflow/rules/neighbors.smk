# One search for pairs, and segment vectors for each radius.


rule truncate:
    """Find all pairs within the largest radius."""
    input:
        study="results/{dataset}/study",
    output:
        pairs="results/{dataset}/pairs.parquet",
    log:
        "results/logs/{dataset}/truncate.log",
    wildcard_constraints:
        dataset=STEM_MAPS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(1000, 20),
        runtime=minutes(30, 1),
    params:
        radius=lambda w: max(plan[w.dataset].entry.radius),
        code=code("truncate.py"),
    script:
        "../scripts/truncate.py"


rule segments:
    """Lay the neighbors within one radius end to end, with each row's count and position."""
    input:
        study="results/{dataset}/study",
        # Any search that reaches this radius gives the same vectors.
        pairs=ancient(rules.truncate.output.pairs),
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
        radius=listed_radius,
        code=code("segments.py"),
    script:
        "../scripts/segments.py"
