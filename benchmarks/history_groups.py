"""The real groups whose whole history is checked. A file that moved is listed under each of its paths."""

WORKERS = ("dtensor_policy_worker", "dtensor_policy_worker_v2", "megatron_policy_worker")

Group = tuple[str, list[str]]  # a project and its files


def redis(name: str) -> Group:
    return "redis/redis-py", [f"redis/{name}.py", f"redis/asyncio/{name}.py"]


def engineio(name: str) -> Group:
    now = [f"src/engineio/{prefix}{name}.py" for prefix in ("", "async_", "asyncio_")]
    return "miguelgrinberg/python-engineio", [*now, f"engineio/{name}.py", f"engineio/asyncio_{name}.py"]


MAIN: list[Group] = [
    ("NVIDIA-NeMo/RL", [f"nemo_rl/models/policy/{folder}{name}.py" for folder in ("", "workers/") for name in WORKERS]),
    redis("connection"),
    ("huggingface/trl", ["trl/trainer/grpo_trainer.py", "trl/trainer/rloo_trainer.py"]),
]
FURTHER: list[Group] = [
    *map(redis, ("client", "sentinel", "cluster")),
    *map(engineio, ("client", "server")),
    ("volcengine/verl", ["verl/workers/fsdp_workers.py", "verl/workers/megatron_workers.py"]),
    ("volcengine/verl", ["verl/workers/actor/dp_actor.py", "verl/workers/actor/megatron_actor.py"]),
    ("huggingface/trl", ["trl/trainer/sft_trainer.py", "trl/trainer/reward_trainer.py"]),
    ("python-websockets/websockets", ["src/websockets/sync/connection.py", "src/websockets/asyncio/connection.py"]),
    ("NVIDIA-NeMo/RL", [f"nemo_rl/algorithms/{name}.py" for name in ("sft", "dpo", "rm")]),
]
