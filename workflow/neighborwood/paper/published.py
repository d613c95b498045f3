"""Numbers that the publications print or draw. Figures and verdicts read them; no fit does."""

import math

GROWTH_RADIUS = 10
GROWTH_MEANS = {
    "intercept": 0.801,
    "coef[size]": 0.200,
    "sigma": 0.010,
    "size_exponent": 0.085,
    "effect": 0.036,
    "decay": 0.050,
}
GROWTH_ROUNDING = 0.0005
DECAY_AT_5_M = 0.024  # Read off Fig. 5.

FIG_MEDIANS = {"intercept": 0.023, "effect": 11, "decay": 90, "dispersion": 1.75}  # Off Fig. 6.
FIG_TIME_PER_ESS = {"matrix": 3.011334e-08, "segment": 8.417401e-09}
# The maximum likelihood estimates of Caughlin et al. 2012.
ORIGINAL_FIG_CURVE = {
    "intercept": math.exp(-3.97694),
    "effect": math.exp(2.245328),
    "decay": math.exp(3.95),
}

NON_CENTERED_AT_25_M = 0.018  # Read off Fig. 8.

# The vignette's Poisson regression, from which it takes its priors.
REGRESSION = {
    "regression_mean": {"log_rate": -0.319591, "trend": 0.014949},
    "regression_se": {"log_rate": 0.280405, "trend": 0.004338},
}
# Read off the end of the vignette's discovery curve.
UNDISCOVERED_IN_2017 = {"mean": 355, "q2.5": 252, "q97.5": 483}
