"""Responses that are columns, their exposure or trials, and what each family can take."""

from collections.abc import Sequence

import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.model import COUNT_FAMILIES, MEASURED_FAMILIES
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.individuals import by_plant
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import Column

YES_OR_NO = {
    "yes": 1.0,
    "y": 1.0,
    "true": 1.0,
    "t": 1.0,
    "no": 0.0,
    "n": 0.0,
    "false": 0.0,
    "f": 0.0,
}


def response_column(focal: Roster, settings: TidySettings) -> Column:
    """The cells to point at when a response is at fault."""
    if settings.derive:
        cells = focal.rows.optional("size") or focal.rows.optional("status")
        return cells or focal.rows.required("id", "for survival")
    return focal.rows.named(settings.response_name, "response")


def yes_or_no(column: Column, why: str) -> pd.Series:
    numeric = column.is_numeric()
    values = column.numbers() if numeric else column.keys().str.lower().map(YES_OR_NO)
    column.refuse(
        column.keys().notna() & ~values.isin([0, 1]),
        f"is not 0 or 1, yes or no, TRUE or FALSE, {why}.",
    )
    return values.astype(float)


def read_response(focal: Roster, settings: TidySettings) -> None:
    column = response_column(focal, settings)
    if settings.response_codes:
        words, meanings = (
            column.keys().str.lower(),
            {k.lower(): v for k, v in settings.response_codes.items()},
        )
        column.refuse(words.notna() & ~words.isin(meanings), "is not among the `response_codes`.")
        values = words.map(meanings).astype(float)
        if settings.family == "bernoulli":
            column.refuse(values.notna() & ~values.isin([0, 1]), "needs the code 0 or 1.")
        elif settings.family not in MEASURED_FAMILIES:
            column.refuse((values < 0) | (values % 1 > 0), "needs a count as its code.")
    elif settings.family == "bernoulli":
        found = column.keys().value_counts().index[:6]
        offered = ", ".join(f"{word!r}: {int(at == 0)}" for at, word in enumerate(found))
        values = yes_or_no(
            column,
            f"as family bernoulli needs. Say what each means, as in response_codes: {{{offered}}}",
        )
    elif settings.family in (*COUNT_FAMILIES, "binomial"):
        values = column.counts()
    else:
        values = column.numbers()
    if settings.per == "individual":
        shared = by_plant(focal, values).transform("first")
        column.refuse(
            values.notna() & (values != shared),
            "differs from another stem of its plant. With `per: individual`, give one response.",
        )
        values = shared
    focal.data["response"] = values.astype(float)
    focal.bar_as_focal(values.isna(), "no response")


def read_effort(focal: Roster, settings: TidySettings) -> None:
    """Adds exposure, trials, or the interval of a response column."""
    data = focal.data
    efforts: dict[str, Sequence[float | str]] = {
        "exposure": settings.exposure,
        "trials": [settings.trials] if settings.trials else [],
        "interval": [] if settings.derive else settings.interval[:1],
    }
    for key, factors in efforts.items():
        if not factors:
            continue
        data[key] = 1.0
        for factor in factors:
            data[key] *= _factor(focal, factor, key) if isinstance(factor, str) else factor
        if key == "trials":
            response_column(focal, settings).refuse(
                data["response"] > data[key],
                f"is more successes than trials ({settings.trials}). Are the two swapped?",
            )
        focal.bar_as_focal(data[key].isna(), f"no {key}")
        focal.bar_as_focal(data[key] == 0, f"zero {key}")


def _factor(focal: Roster, name: str, key: str) -> pd.Series:
    column = focal.rows.named(name, key)
    values = column.counts() if key == "trials" else column.numbers()
    column.refuse(values < 0, f"is negative, which no {key} can be.")
    return values


def refuse_nonpositive(focal: Roster, settings: TidySettings) -> None:
    wrong = focal.is_focal & (focal.data["response"] <= 0)
    if settings.family == "lognormal" and wrong.any():
        fault = "did not grow by the next census" if settings.derive else "is not above zero"
        response_column(focal, settings).refuse(
            wrong,
            f"{fault}, which family lognormal cannot take. Leaving out these "
            f"{wrong.sum() / focal.is_focal.sum():.0%} of responses would bias the fit: use family "
            "normal or student_t, perhaps with sigma_scales_with_size: true.",
        )


def refuse_constant(focal: Roster, settings: TidySettings) -> None:
    data = focal.data[focal.is_focal]
    values = data["response"] / data.get("trials", 1)
    if values.nunique() == 1:
        raise InputError(
            f"{focal.rows.files}: {settings.response_name} is {values.iloc[0]:g} in all "
            f"{len(values):,} focal rows, which leaves nothing to explain. "
            f"Not focal: {focal.why_not_focal() or 'none'}."
        )
