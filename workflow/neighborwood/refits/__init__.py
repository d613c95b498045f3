"""Studies that fit the model many times: cross-validation, power and calibration."""
