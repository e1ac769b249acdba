"""The real groups whose whole history is checked. A file that moved is listed under each of its paths."""

WORKERS = ("dtensor_policy_worker", "dtensor_policy_worker_v2", "megatron_policy_worker")

Group = tuple[str, list[str]]  # a project and its files


def redis(name: str) -> Group:
    return "redis/redis-py", [f"redis/{name}.py", f"redis/asyncio/{name}.py"]


def twins(project: str, name: str) -> Group:
    """For python-engineio and python-socketio."""
    files = [f"{root}{project}/{prefix}{name}.py" for root in ("src/", "") for prefix in ("", "async_", "asyncio_")]
    return f"miguelgrinberg/python-{project}", files


def websockets(name: str) -> Group:
    return "python-websockets/websockets", [f"src/websockets/{flavour}/{name}.py" for flavour in ("sync", "asyncio")]


MAIN: list[Group] = [
    ("NVIDIA-NeMo/RL", [f"nemo_rl/models/policy/{folder}{name}.py" for folder in ("", "workers/") for name in WORKERS]),
    redis("connection"),
    ("huggingface/trl", ["trl/trainer/grpo_trainer.py", "trl/trainer/rloo_trainer.py"]),
]
FURTHER: list[Group] = [
    *map(redis, ("client", "sentinel", "cluster")),
    *(twins("engineio", name) for name in ("client", "server")),
    ("volcengine/verl", ["verl/workers/fsdp_workers.py", "verl/workers/megatron_workers.py"]),
    ("volcengine/verl", ["verl/workers/actor/dp_actor.py", "verl/workers/actor/megatron_actor.py"]),
    ("huggingface/trl", ["trl/trainer/sft_trainer.py", "trl/trainer/reward_trainer.py"]),
    websockets("connection"),
    ("NVIDIA-NeMo/RL", [f"nemo_rl/algorithms/{name}.py" for name in ("sft", "dpo", "rm")]),
]
# Leave these findings and their labels unread while changing the evidence: they show whether a change carries over.
UNSEEN: list[Group] = [
    *(twins("socketio", name) for name in ("server", "client", "pubsub_manager")),
    *map(websockets, ("server", "client")),
    ("volcengine/verl", ["verl/workers/critic/dp_critic.py", "verl/workers/critic/megatron_critic.py"]),
    ("NVIDIA-NeMo/RL", [f"nemo_rl/models/generation/vllm/vllm_worker{suffix}.py" for suffix in ("", "_async")]),
    ("huggingface/trl", ["trl/trainer/cpo_trainer.py", "trl/trainer/orpo_trainer.py"]),
    ("psycopg/psycopg", ["psycopg/psycopg/connection.py", "psycopg/psycopg/connection_async.py"]),
]
SETS = {"main": MAIN, "further": FURTHER, "unseen": UNSEEN}
