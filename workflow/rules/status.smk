# What can be built, and what was.

from neighborwood.plan.status import STATUS, announce, forget_faults


rule scenarios:
    """List every scenario's target."""
    input:
        lambda w: [LEVELS.format(dataset=one.name) for one in plan.datasets.values() if one.splits],
    log:
        "results/logs/scenarios.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        targets=lambda w: [file for one in plan.listed() for file in fits_of(one)],
    script:
        "../scripts/scenarios.py"


rule status:
    input:
        default_outputs,
    output:
        STATUS,
    log:
        "results/logs/status.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("status.py"),
    script:
        "../scripts/status.py"


onstart:
    forget_faults()


onsuccess:
    announce(plan)


onerror:
    announce(plan, failed=True)
