"""Written apart from the other two: the same methods, over flat buffers that are freed on offload."""

import heapq
from array import array

from . import maths
from .prepared_state import PreparedState


class MegatronPolicyWorker:
    def __init__(self, vocabulary: int, learning_rate: float = 0.5) -> None:
        self.config = {"vocab_size": vocabulary, "lr": learning_rate}
        self.host_copy = array("d", [0.0] * vocabulary)
        self.param_buffer = array("d")
        self.grad_buffer = array("d")
        self.prepared_state = PreparedState.NOT_READY

    def train(self, data: list[int]) -> float:
        """Forward, backward and the optimizer's step. Returns the mean loss."""
        if self.prepared_state is not PreparedState.TRAINING:
            raise RuntimeError("Call prepare_for_training() first.")
        total, slopes = maths.loss_and_gradient(list(self.param_buffer), data)
        for index, slope in enumerate(slopes):
            self.grad_buffer[index] = slope / len(data)
            self.param_buffer[index] -= self.config["lr"] * self.grad_buffer[index]
        return total / len(data)

    def get_logprobs(self, data: list[int]) -> list[float]:
        if self.prepared_state is not PreparedState.LOGPROBS:
            raise RuntimeError("Call prepare_for_lp_inference() first.")
        return list(map(self._forward().__getitem__, data))

    def generate(self, length: int) -> list[int]:
        if self.prepared_state is not PreparedState.LOGPROBS:
            raise RuntimeError("Call prepare_for_lp_inference() first.")
        return heapq.nlargest(length, range(self.config["vocab_size"]), key=self._forward().__getitem__)

    def prepare_for_lp_inference(self) -> None:
        self._reload_params()
        del self.grad_buffer[:]
        self.prepared_state = PreparedState.LOGPROBS

    def prepare_for_training(self) -> None:
        self._reload_params()
        self.grad_buffer = array("d", [0.0] * self.config["vocab_size"])
        self.prepared_state = PreparedState.TRAINING

    def offload_after_refit(self) -> None:
        self.host_copy = self.param_buffer[:] or self.host_copy
        del self.param_buffer[:], self.grad_buffer[:]
        self.prepared_state = PreparedState.NOT_READY

    def _reload_params(self) -> None:
        self.param_buffer = self.param_buffer or self.host_copy[:]

    def _forward(self) -> list[float]:
        return maths.log_softmax(list(self.param_buffer))
