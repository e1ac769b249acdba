"""The scores that make a confidence, and the weights, which benchmarks/fit_confidence.py writes."""

MEDIUM = 0.3
HIGH = 0.65

BIAS = -1.83
WEIGHTS = {
    "alike_before": 1.59,
    "shared_passage": 0.73,
    "sibling_edited": -0.75,
    "sibling_went_own_way": -0.28,
    "unfamiliar": -0.24,
    "partly_there": -0.64,
    "change_is_foreign": -0.06,
    "file_is_foreign": -1.62,
    "own_things": -0.14,
    "only_tidies": -0.08,
    "only_removes": -0.20,
    "own_version": -1.09,
    "refused": 0.00,
    "few_share_it": -1.27,
}
