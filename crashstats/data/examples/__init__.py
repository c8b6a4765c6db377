"""Made-up data sets. Each module has `write(folder)`, which gives the same bytes everywhere."""
