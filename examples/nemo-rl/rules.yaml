# Rules for https://github.com/NVIDIA-NeMo/RL
version: 1
groups:
  - name: policy-workers
    files:
      - nemo_rl/models/policy/workers/dtensor_policy_worker.py
      - nemo_rl/models/policy/workers/dtensor_policy_worker_v2.py
      - nemo_rl/models/policy/workers/megatron_policy_worker.py
