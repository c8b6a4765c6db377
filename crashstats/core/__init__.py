"""The rows of an analysis: typed columns, their design, patterns, terms, splits and resamples."""
