"""The arithmetic that a tensor library would do."""

import math


def log_softmax(logits: list[float]) -> list[float]:
    peak = max(logits)
    log_total = peak + math.log(sum(math.exp(logit - peak) for logit in logits))
    return [logit - log_total for logit in logits]


def loss_and_gradient(logits: list[float], tokens: list[int]) -> tuple[float, list[float]]:
    """Cross entropy, summed over the tokens."""
    logprobs = log_softmax(logits)
    gradient = [len(tokens) * math.exp(logprob) - tokens.count(token) for token, logprob in enumerate(logprobs)]
    return -sum(logprobs[token] for token in tokens), gradient


def chunks(values: list, size: int) -> list[list]:
    return [values[start : start + size] for start in range(0, len(values), size)]
