# yaml-language-server: $schema=workflow/schemas/config.schema.json
# The published studies, as ordinary entries. docs/config.md explains every key.
# Put your own in another file and pass it with --configfile. There, `name: null` drops one of these.

seed: 1

datasets:
  # Figs 2, 4 and 5: a simulated stand, fitted at four radii and in three layouts.
  simulated_growth:
    simulate:
      plants: 500
      width: 14
      size: normal(10, 1)
      radius: 10
      truth:
        intercept: 0.8
        coef[size]: 0.2
        size_exponent: 0.1
        decay: 0.05
        effect: 0.035
        sigma: 0.01
    units: {distance: m}
    boundary: none # The stand is the whole world, so its edges need no correction.
    habitat: none # The published model has none of our defaults.
    structure: stated
    response: growth
    family: normal
    covariates: [size]
    kernel: gaussian
    radius: [5, 10, 15, 20]
    layout: [matrix, segment, compressed]
    sampling: {draws: 500}
    priors:
      intercept: normal(0, 5)
      coef: normal(0, 5)
      size_exponent: half_normal(5)
      decay: half_normal(5)
      effect: normal(0, 5)
      sigma: exponential(1)
    labels:
      intercept: alpha
      coef[size]: beta
      size_exponent: a1
      decay: a2
      effect: a3

  # Figs 6 and 7: seedlings of Ficus microcarpa on cabbage palms (CP), around adult figs.
  # Data: Caughlin, Wheeler, Jankowski & Lichstein 2012, Ecology 93:1571.
  strangler_fig:
    sites: results/published/strangler_fig/sites.csv # The workflow fetches and writes these two.
    pairs: results/published/strangler_fig/pairs.csv
    units: {distance: m}
    habitat: none
    structure: stated
    response: seedlings
    family: negative_binomial
    link: identity
    exposure: CP
    size_exponent: none
    kernel: hyperbolic
    radius: 300
    layout: [matrix, segment]
    priors:
      intercept: half_normal(100)
      effect: half_normal(100)
      decay: half_normal(100)
      dispersion: exponential(0.5)
    labels: {intercept: a, effect: b, decay: c, dispersion: phi}

  # Fig. 8: germination of sown seeds near seedlings and adults of their own species.
  # Data: Caughlin et al. 2015, Proc. R. Soc. B 282:20142095.
  germination: &germination
    sites: results/published/germination/sites.csv
    pairs: results/published/germination/pairs.csv
    units: {distance: m}
    habitat: none
    structure: stated
    response: germinated
    family: binomial
    trials: seeds
    covariates: [seedlings]
    groups: [plot]
    size_exponent: 1
    kernel: power
    radius: 10
    layout: segment
    parameterization: [centered, non_centered]
    priors: &germination_priors
      intercept: normal(0, 1)
      coef: normal(0, 1)
      effect: normal(0, 1)
      decay: half_normal(1)
      group_sd: half_normal(1)
    labels: &germination_labels
      intercept: mu
      coef[seedlings]: b
      effect: a
      decay: ger
      group_sd[plot]: sigma_plot

  # The printed non-centered model has two normal(0, 1) intercepts. Their sum has sd sqrt(2).
  germination_two_intercepts:
    <<: *germination
    parameterization: non_centered
    priors:
      <<: *germination_priors
      intercept: normal(0, 1.41421356)
    labels:
      <<: *germination_labels
      intercept: mu + mu_plot

  # The discovery curve: first records of native and alien fishes in the eastern Mediterranean.
  # Data: Belmaker et al. 2009, Ecology 90:1134, and Golani 2021, Zootaxa 4956.
  medfish:
    records:
      url: https://raw.githubusercontent.com/cran/alien/f9dc0086b98418ab1d0719ba9e5421b216012d8c/data/medfish.rda
      sha256: ef64b7da6af9a856d82850d4c5eb74b5a6743114fcc92a16f914d83fd34a31ba
    native_total: 600
    model: [published, native_proportion]
    labels: {log_rate: b0, trend: b1}
