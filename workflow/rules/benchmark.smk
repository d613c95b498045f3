# Our speed beside the published method's and NumPyro's.

from neighborwood.benchmark.workloads import config_files, workload_names


rule install_peers:
    input:
        str(ROOT / "envs" / "peers.txt"),
    output:
        directory("results/benchmarks/peers"),
    log:
        "results/logs/benchmarks/peers.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "(python -m venv {output:q} && {output:q}/bin/pip install --no-deps -r {input:q}) &>{log:q}"


rule benchmark_workload:
    input:
        peers=rules.install_peers.output[0],
        configs=lambda w: config_files(),
    output:
        "results/benchmarks/workloads/{workload,\\w+}.csv",
    log:
        "results/logs/benchmarks/{workload}.log",
    conda:
        ENVIRONMENT
    # All of them, so that nothing runs beside it.
    threads: 1024
    resources:
        mem_mb=memory(8000),
        runtime=minutes(),
    params:
        code=code("benchmark_workload.py", stan="neighborhood", files=["benchmark/*.py"]),
    script:
        "../scripts/benchmark_workload.py"


rule:
    name:
        "benchmark"
    input:
        lambda w: [f"results/benchmarks/workloads/{name}.csv" for name in workload_names()],
    output:
        **figure_files("results/benchmarks/speed", "speed"),
    log:
        "results/logs/benchmarks/speed.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("benchmark.py"),
    script:
        "../scripts/benchmark.py"
