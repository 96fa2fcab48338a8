"""The files that a trial works on. Most modules here need only the standard library."""
