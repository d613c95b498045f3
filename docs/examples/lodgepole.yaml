# Growth in three subalpine plots in Colorado, 2004 to 2018.
# Data: Buonanduci, Morris, Agne, Battaglia & Harvey 2022, doi:10.5281/zenodo.7314248 (CC BY 4.0).
datasets:
  lodgepole:
    plants:
      url: https://raw.githubusercontent.com/Harvey-Lab-UW/Buonanduci_etal_2022_LandscEcol/2aaf8e9c990e08dcf5037154c850e220ca1770df/Data/input_individual_trees.csv
      sha256: f7cc48e36e50c4db8a3010611f1834e69749b60b9049c1aedd8306b05007853f
    columns: {id: TreeID, size: [DBH_04, DBH_18]}  # X, Y, Plot and Species are found by name
    units: {distance: m, size: cm}
    response: {derive: growth}
    interval: 14
    vanished: dead  # an empty DBH_18
    focal: {species: PICO}
    family: normal
    covariates: [Plot]  # three plots are too few to estimate a spread among them
    kernel: exponential
    radius: 10
