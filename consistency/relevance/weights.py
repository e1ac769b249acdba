"""The scores that make a confidence, and the weights, which benchmarks/fit_confidence.py writes."""

MEDIUM = 0.3
HIGH = 0.65

BIAS = -1.77
WEIGHTS = {
    "alike_before": 1.58,
    "shared_passage": 0.69,
    "sibling_edited": -0.74,
    "sibling_went_own_way": -0.26,
    "unfamiliar": -0.25,
    "partly_there": -0.69,
    "change_is_foreign": -0.10,
    "file_is_foreign": -1.65,
    "own_things": -0.14,
    "only_removes": -0.19,
    "own_version": -1.14,
    "refused": -0.51,
    "few_share_it": -1.30,
}
