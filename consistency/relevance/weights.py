"""Written by benchmarks/fit_confidence.py."""

BIAS = 0.0
MEDIUM = 0.0
HIGH = 0.0
WEIGHTS: dict[str, float] = {}
