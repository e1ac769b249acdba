# Rules for https://github.com/NVIDIA-NeMo/RL
version: 1
groups:
  - name: policy-workers
    files:
      - nemo_rl/models/policy/workers/dtensor_policy_worker.py
      - nemo_rl/models/policy/workers/dtensor_policy_worker_v2.py
      - nemo_rl/models/policy/workers/megatron_policy_worker.py
    checks: {guard: error, flag: error}

  # The other two groups are the rules of the project's former workflow, _automodel_integration_check.yml.

  # Git shows a change inside a submodule as a new pointer, so the pointer stands for Automodel's two files.
  - name: parallel-plans
    title: Parallel Plans
    why: Automodel has its own copy of these plans, in optimized_tp_plans.py and parallelizer.py.
    files:
      - nemo_rl/models/dtensor/parallelize.py
      - 3rdparty/Automodel-workspace/Automodel
    leader: nemo_rl/models/dtensor/parallelize.py

  # Asks for any change at all. policy-workers compares the code, so the other checks are off here.
  - name: dtensor-workers
    title: DTensor Policy Worker
    why: Both versions of the worker are in use, and a fix to one is usually needed in the other.
    files:
      - nemo_rl/models/policy/workers/dtensor_policy_worker.py
      - nemo_rl/models/policy/workers/dtensor_policy_worker_v2.py
    checks: {touch: warning, guard: off, flag: off, signature: off, code: off, lifecycle: off}
