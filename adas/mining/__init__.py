"""Makes coding tasks from a git repository: from its history, and from seeded bugs."""
