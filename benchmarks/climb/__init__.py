"""ADAS beside GEPA in simulated worlds: python -m benchmarks.climb"""
