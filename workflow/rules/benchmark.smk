# Our speed beside that of other tools. Its code is with the tests, which a wheel does not carry.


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


rule install_r:
    input:
        str(ROOT / "envs" / "peers-r.txt"),
    output:
        directory("results/benchmarks/r"),
    log:
        "results/logs/benchmarks/r.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        '"$(type -P micromamba || type -P mamba || type -P conda)" create --yes --override-channels'
        ' --channel conda-forge --prefix "$PWD"/{output:q} --file {input:q} &>{log:q}'


rule benchmark_workload:
    input:
        peers=rules.install_peers.output[0],
        r=rules.install_r.output[0],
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
        code=code("fit.py", stan="neighborhood", stage=STEM_MAP.fit),
        benchmark=benchmark_code,
    script:
        "../scripts/benchmark_workload.py"


rule:
    name:
        "benchmark"
    input:
        workload_tables,
    output:
        **figure_files("results/benchmarks/speed", "speed"),
    log:
        "results/logs/benchmarks/speed.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/benchmark.py"
