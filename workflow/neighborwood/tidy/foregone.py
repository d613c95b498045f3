"""Responses that their covariates or groups already decide, so that no sampler can settle."""

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study, per_trial
from neighborwood.config.model import MEASURED_FAMILIES

_FEWEST = 10


def _rounding_sd(values: np.ndarray) -> float:
    """That of the error of rounding to the decimals that they have."""
    steps = (10.0**-digits for digits in range(9))
    return (
        next(
            (s for s in steps if np.allclose(values / s, np.round(values / s), rtol=0, atol=1e-6)),
            0,
        )
        / 12**0.5
    )


def _refuse_exact(study: Study, name: str) -> None:
    response, covariates = study.focal["response"].to_numpy(), study.covariates
    if len(response) < 2 * _FEWEST + covariates.shape[1]:
        return
    # Rounding is no noise, unless the response takes only a few values.
    least = max(min(1.3 * _rounding_sd(response), 0.05 * response.std()), 1e-6 * response.std())
    sets = [[one] for one in covariates] + [list(covariates)] * (covariates.shape[1] > 1)
    for names in sets:
        design = np.column_stack(
            [np.ones(len(response)), covariates[names] - covariates[names].mean()]
        )
        fits = [design @ np.linalg.lstsq(design, response)[0]]
        if response.min() > 0:
            fits.append(np.exp(design @ np.linalg.lstsq(design, np.log(response))[0]))
        if any((response - fit).std() <= least for fit in fits):
            raise InputError(
                f"{name} follows exactly from {' and '.join(names)}, so nothing is left for "
                "neighbors to explain. Was one computed from the other? Remove it from "
                "`covariates`."
            )
    for group, levels in study.groups.drop(columns="plant", errors="ignore").items():
        by_level = study.focal["response"].groupby(levels)
        if len(levels) >= by_level.ngroups + _FEWEST and by_level.nunique().max() == 1:
            raise InputError(
                f"{name} is the same throughout each level of {group}, so it was not measured on "
                "these rows. Give one row for each measurement."
            )


def _refuse_separated(study: Study, name: str) -> None:
    shares = per_trial(study, study.focal["response"].to_numpy())
    if min(np.sum(shares > 0), np.sum(shares < 1)) < _FEWEST:
        return
    for covariate, values in study.covariates.items():
        yes, no = values[shares > 0], values[shares < 1]
        if yes.min() > no.max() or no.min() > yes.max():
            raise InputError(
                f"{covariate} separates {name} completely: it is {no.min():.4g} to {no.max():.4g} "
                f"where that is 0, and {yes.min():.4g} to {yes.max():.4g} where it is 1. Nothing "
                "is left for neighbors to explain. Was it measured afterwards? Remove it from "
                "`covariates` (log size: add size_covariate: false)."
            )


def refuse_foregone(study: Study, family: str, name: str) -> None:
    if family in MEASURED_FAMILIES:
        _refuse_exact(study, name)
    elif family in ("bernoulli", "binomial"):
        _refuse_separated(study, name)
