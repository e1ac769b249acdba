"""The first back end: the weights are cut into shards, and gathered for each call."""

from .maths import chunks, log_softmax, loss_and_gradient
from .prepared_state import PreparedState


class DTensorPolicyWorker:
    def __init__(self, vocabulary: int, learning_rate: float = 0.5) -> None:
        self.learning_rate = learning_rate
        self.shards = {"cpu": chunks([0.0] * vocabulary, 2)}
        self.training = False
        self.prepared_state = PreparedState.NOT_READY

    def prepare_for_training(self) -> None:
        self._move_shards("gpu")
        self.training = True
        self.prepared_state = PreparedState.TRAINING

    def prepare_for_lp_inference(self) -> None:
        self._move_shards("gpu")
        self.training = False
        self.prepared_state = PreparedState.LOGPROBS

    def train(self, tokens: list[int]) -> float:
        """Takes one step, and returns the mean loss before it."""
        if self.prepared_state is not PreparedState.TRAINING:
            raise RuntimeError("Call prepare_for_training() first.")
        logits = self._gather()
        loss, gradient = loss_and_gradient(logits, tokens)
        step = self.learning_rate / len(tokens)
        self.shards["gpu"] = chunks([logit - step * slope for logit, slope in zip(logits, gradient, strict=True)], 2)
        return loss / len(tokens)

    def get_logprobs(self, tokens: list[int]) -> list[float]:
        if self.prepared_state is not PreparedState.LOGPROBS:
            raise RuntimeError("Call prepare_for_lp_inference() first.")
        logprobs = log_softmax(self._gather())
        return [logprobs[token] for token in tokens]

    def generate(self, length: int) -> list[int]:
        """The likeliest tokens, best first."""
        if self.prepared_state is not PreparedState.LOGPROBS:
            raise RuntimeError("Call prepare_for_lp_inference() first.")
        logits = self._gather()
        return sorted(range(len(logits)), key=lambda token: -logits[token])[:length]

    def offload_after_refit(self) -> None:
        """Frees the GPU for the generation engine."""
        self._move_shards("cpu")
        self.prepared_state = PreparedState.NOT_READY

    def _move_shards(self, device: str) -> None:
        (shards,) = self.shards.values()
        self.shards = {device: shards}

    def _gather(self) -> list[float]:
        return [logit for shard in self.shards["gpu"] for logit in shard]
