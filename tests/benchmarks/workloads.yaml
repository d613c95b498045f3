# Laid over config.yaml and docs/examples, this leaves one scenario for each workload, and a model
# that the peers can fit too.
datasets:
  simulated_growth: {radius: 10, layout: auto, sampling: {draws: 1000}}
  strangler_fig: {layout: auto}
  germination: {layout: auto, parameterization: auto}
  lodgepole: &plain {habitat: none, structure: stated, crowding_power: 1, class_kernels: shared}
  scbi_growth: *plain
  scbi_survival: *plain

  # forests.py writes the files of these.
  five_censuses:
    <<: *plain
    plants: five_censuses.csv
    response: {derive: growth}
    family: normal
    radius: 10
  tropical_5ha: &tropical
    <<: *plain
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
