version: 1
groups:
  - name: policy-workers
    title: DTensor Policy Worker
    why: >-
      Callers choose a back end by configuration and expect the same errors from each.
      A worker without the guard fails later, with a message that does not say what to do.
    files:
      - examples/workers/dtensor_policy_worker.py
      - examples/workers/dtensor_policy_worker_v2.py
      - examples/workers/megatron_policy_worker.py
    require:
      - {guard: prepared_state, in: [train, get_logprobs, generate]}
      - {sets: prepared_state, in: [__init__, "prepare_for_*", offload_after_refit]}
