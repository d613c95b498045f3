# Alien species first recorded in the San Francisco estuary, 1851 to 1995.
# Data: Cohen & Carlton 1995, as used by Solow & Costello 2004, Ecology 85:1822, from the R package
# alien (MIT).
datasets:
  sfestuary:
    records:
      url: https://raw.githubusercontent.com/cran/alien/f9dc0086b98418ab1d0719ba9e5421b216012d8c/data/sfestuary.rda
      sha256: 743fb73cf87af5aae52a7f9ea6f47afee587e1af1a8d0e7fffb7b8ce9c42f0de
    years: [1851, 1995]  # the file is a bare vector of yearly counts
    model: [solow_costello, poisson, changing_detection, growing, naive]
    variants:
      poisson: {model: solow_costello, family: poisson}
      changing_detection: {model: solow_costello, detection: trend}
      growing: {model: solow_costello, detection: trend, population_growth: true}
