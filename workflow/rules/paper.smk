# The published figures and tables.


rule draw_fig2:
    input:
        plants="results/simulated_growth/simulated/plants.csv",
    output:
        **figure_files("results/figures/fig2", "Fig. 2: the simulated stand"),
    log:
        "results/logs/figures/fig2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("draw_paper_figure.py"),
    script:
        "../scripts/draw_paper_figure.py"


rule draw_growth_figure:
    input:
        fits=lambda w: fits_of(plan["simulated_growth"]),
    output:
        **figure_files("results/figures/{figure}", "{figure}: simulated growth"),
    log:
        "results/logs/figures/{figure}.log",
    wildcard_constraints:
        figure="fig4|fig5",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        design=lambda w: plan["simulated_growth"].entry.simulate.model_dump(),
        code=code("draw_paper_figure.py"),
    script:
        "../scripts/draw_paper_figure.py"


rule draw_strangler_figure:
    input:
        fits=lambda w: fits_of(plan[f"strangler_fig{w.origin}"]),
    output:
        **figure_files("results/figures/{figure}{origin}", "{figure}{origin}: strangler fig"),
    log:
        "results/logs/figures/{figure}{origin}.log",
    wildcard_constraints:
        figure="fig6|fig7",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("draw_paper_figure.py"),
    script:
        "../scripts/draw_paper_figure.py"


rule draw_fig8:
    input:
        fits=lambda w: fits_of(plan[f"germination{w.origin}"]),
        two_intercepts=lambda w: fits_of(plan[f"germination_two_intercepts{w.origin}"]),
        original=lambda w: original_draws(plan[f"germination{w.origin}"]),
    output:
        **figure_files("results/figures/fig8{origin}", "Fig. 8{origin}: germination"),
    log:
        "results/logs/figures/fig8{origin}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        code=code("draw_paper_figure.py"),
    script:
        "../scripts/draw_paper_figure.py"


rule tabulate_growth:
    input:
        fits=lambda w: fits_of(plan["simulated_growth"]),
    output:
        **table_files("growth_summary"),
    log:
        "results/logs/tables/growth_summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        growth=growth_entry,
        code=code("tabulate_growth.py"),
    script:
        "../scripts/tabulate_growth.py"


rule tabulate_reproduction:
    """Each published value or claim, ours, and a verdict."""
    input:
        fits=lambda w: [file for one in published_datasets() for file in fits_of(one)],
        original=lambda w: sorted({f for one in published_datasets() for f in original_draws(one)}),
    output:
        **table_files("reproduction"),
    log:
        "results/logs/tables/reproduction.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        growth=growth_entry,
        code=code("tabulate_reproduction.py"),
    script:
        "../scripts/tabulate_reproduction.py"
