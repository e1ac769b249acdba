"""Began as a copy of the first back end, and has since gained micro-batches and a temperature."""

from .maths import chunks, log_softmax, loss_and_gradient
from .prepared_state import PreparedState


class DTensorPolicyWorkerV2:
    def __init__(self, vocabulary: int, learning_rate: float = 0.5, micro_batch: int = 2) -> None:
        self.learning_rate = learning_rate
        self.micro_batch = micro_batch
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

    def train(self, batch: list[int]) -> float:
        """Takes one step over all the micro-batches, and returns the mean loss before it."""
        if self.prepared_state is not PreparedState.TRAINING:
            raise RuntimeError("Call prepare_for_training() first.")
        logits = self._gather()
        results = [loss_and_gradient(logits, part) for part in chunks(batch, self.micro_batch)]
        losses, gradients = zip(*results, strict=True)
        step = self.learning_rate / len(batch)
        updated = [logit - step * sum(slopes) for logit, *slopes in zip(logits, *gradients, strict=True)]
        self.shards["gpu"] = chunks(updated, 2)
        return sum(losses) / len(batch)

    def get_logprobs(self, batch: list[int], temperature: float = 1.0) -> list[float]:
        if self.prepared_state is not PreparedState.LOGPROBS:
            raise RuntimeError("Call prepare_for_lp_inference() first.")
        logprobs = log_softmax([logit / temperature for logit in self._gather()])
        return [logprobs[token] for token in batch]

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
