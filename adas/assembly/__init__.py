"""The one place that reads `Settings`, builds the parts of a run and hands them to each other."""
