# Simulation-based calibration of the sampler, which takes no dataset.

from neighborwood.config.checks import CALIBRATED_FAMILIES, CALIBRATION_REPLICATES, batches


rule rank_truths:
    input:
        compiled("neighborhood"),
    output:
        ranks="results/calibration/batches/{family}/{first,[0-9]+}-{last,[0-9]+}.parquet",
    log:
        "results/logs/calibration/{family}/{first}-{last}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(),
        runtime=minutes(),
    params:
        seed=plan.config.seed,
        code=code("rank_truths.py", stan="neighborhood"),
    script:
        "../scripts/rank_truths.py"


rule calibration:
    """Test that true values drawn from the priors rank uniformly among the posterior draws."""
    input:
        expand(
            "results/calibration/batches/{family}/{batch}.parquet",
            family=CALIBRATED_FAMILIES,
            batch=batches(CALIBRATION_REPLICATES),
        ),
    output:
        **figure_files("results/calibration/ranks", "calibration: ranks"),
        table="results/calibration/uniformity.csv",
    log:
        "results/logs/calibration/calibration.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("calibration.py"),
    script:
        "../scripts/calibration.py"
