"""What `check` says of a series."""

from neighborwood.records.series import Series


def series_lines(series: Series) -> list[str]:
    counts = series.counts.filter(["aliens", "natives"])
    totals = " and ".join(f"{total:,} {kind}" for kind, total in counts.sum().items())
    lines = [f"first records of {totals}, from {counts.index[0]} to {counts.index[-1]}"]
    terms = {
        "columns": [f"{role} = {name}" for role, name in series.roles.items()],
        "covariates and effort": list(series.drivers),
        "levels fitted": [
            f"{name} ({part.counts['aliens'].sum():,})" for name, part in series.levels.items()
        ],
    }
    lines += [f"{kind}: {', '.join(names)}" for kind, names in terms.items() if names]
    lines += [f"{series.file}:", *(f"{n:>10,} {fate}" for fate, n in series.fates.items())]
    return lines + [f"Note: {remark}" for remark in series.remarks]
