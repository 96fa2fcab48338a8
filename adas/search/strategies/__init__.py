"""The strategies, a file each. Each is given the run's changes."""
