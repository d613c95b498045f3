# Laid over config.yaml and docs/examples, this leaves one scenario for each workload.
datasets:
  simulated_growth: {radius: 10, layout: auto, sampling: {draws: 1000}}
  strangler_fig: {layout: auto}
  germination: {layout: auto, parameterization: auto}
  lodgepole: {}
  scbi_growth: {}
  scbi_survival: {}

  # As dense as the SCBI forest, 0.18 stems a square meter.
  forest_5000: &forest
    simulate: &design
      plants: 5000
      width: 167
      radius: 10
      truth: {intercept: 3, "coef[size]": 0.05, effect: -0.02, decay: 0.4, size_exponent: 1, sigma: 1}
    response: growth
    family: normal
    covariates: [size]
    radius: 10
  forest_50000:
    <<: *forest
    simulate: {<<: *design, plants: 50000, width: 527}
  forest_500000:
    <<: *forest
    simulate: {<<: *design, plants: 500000, width: 1667}

  # forests.py writes the files of these.
  five_censuses:
    plants: five_censuses.csv
    response: {derive: growth}
    family: normal
    radius: 10
  tropical_5ha: &tropical
    plants: tropical_5ha.csv
    response: {derive: survival}
    family: bernoulli
    shared_coordinates: separate_plants
    neighbor_classes: conspecific
    effect_varies_by: species
    radius: 20
  tropical_50ha:
    <<: *tropical
    plants: tropical_50ha.csv
