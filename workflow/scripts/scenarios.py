print(*snakemake.params.targets, sep="\n")
