"""Trains each worker, offloads it, and then trains again without preparing it."""

from .dtensor_policy_worker import DTensorPolicyWorker
from .dtensor_policy_worker_v2 import DTensorPolicyWorkerV2
from .megatron_policy_worker import MegatronPolicyWorker

for kind in (DTensorPolicyWorker, DTensorPolicyWorkerV2, MegatronPolicyWorker):
    worker = kind(vocabulary=4)
    worker.prepare_for_training()
    worker.train([2, 2, 1])
    worker.offload_after_refit()
    try:
        worker.train([2, 2, 1])
    except Exception as error:
        print(f"{kind.__name__:<22} {type(error).__name__}: {error}")
