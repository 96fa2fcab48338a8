"""Stand-ins for models and tasks, which tests and benchmarks share. The product uses none."""
