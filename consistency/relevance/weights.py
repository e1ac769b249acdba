"""The scores that make a confidence, and the weights, which benchmarks/fit_confidence.py writes."""

MEDIUM = 0.0
HIGH = 0.0

BIAS = 0.0
WEIGHTS: dict[str, float] = {}
