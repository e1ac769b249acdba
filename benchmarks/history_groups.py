"""The real groups whose whole history is checked. A file that moved is listed under each of its paths."""

Group = tuple[str, list[str]]  # a project and its members

WORKERS = ("dtensor_policy_worker", "dtensor_policy_worker_v2", "megatron_policy_worker")


def files(project: str, folder: str, *names: str) -> Group:
    return project, [f"{folder}{name}.py" for name in names]


def classes(project: str, path: str, *names: str) -> Group:
    return project, [f"{path}::{name}" for name in names]


def twins(project: str, name: str) -> Group:
    """For python-engineio and python-socketio."""
    paths = [f"{root}{project}/{prefix}{name}.py" for root in ("src/", "") for prefix in ("", "async_", "asyncio_")]
    return f"miguelgrinberg/python-{project}", paths


NEMO, REDIS, TRL, VERL = "NVIDIA-NeMo/RL", "redis/redis-py", "huggingface/trl", "volcengine/verl"
MEM0, LANGGRAPH, WEBSOCKETS = "mem0ai/mem0", "langchain-ai/langgraph", "python-websockets/websockets"
POSTGRES, SQLITE = "libs/checkpoint-postgres/langgraph/", "libs/checkpoint-sqlite/langgraph/"

GROUPS: list[Group] = [
    files(NEMO, "nemo_rl/models/policy/", *WORKERS, *(f"workers/{name}" for name in WORKERS)),
    files(NEMO, "nemo_rl/algorithms/", "sft", "dpo", "rm"),
    files(NEMO, "nemo_rl/models/generation/vllm/", "vllm_worker", "vllm_worker_async"),
    *(
        files(REDIS, "redis/", name, f"asyncio/{name}")
        for name in ("connection", "client", "sentinel", "cluster", "lock")
    ),
    classes(REDIS, "redis/connection.py", "ConnectionPool", "BlockingConnectionPool"),
    files(TRL, "trl/trainer/", "grpo_trainer", "rloo_trainer"),
    files(TRL, "trl/trainer/", "sft_trainer", "reward_trainer"),
    files(TRL, "trl/trainer/", "cpo_trainer", "orpo_trainer"),
    files(TRL, "trl/trainer/", "bco_trainer", "kto_trainer"),
    files(VERL, "verl/workers/", "fsdp_workers", "megatron_workers"),
    files(VERL, "verl/workers/actor/", "dp_actor", "megatron_actor"),
    files(VERL, "verl/workers/critic/", "dp_critic", "megatron_critic"),
    files(VERL, "verl/workers/reward_manager/", "naive", "prime", "dapo"),
    *(twins("engineio", name) for name in ("client", "server", "socket")),
    *(twins("socketio", name) for name in ("server", "client", "pubsub_manager")),
    *(files(WEBSOCKETS, "src/websockets/", f"sync/{n}", f"asyncio/{n}") for n in ("connection", "server", "client")),
    *(files("psycopg/psycopg", "psycopg/psycopg/", name, f"{name}_async") for name in ("connection", "cursor")),
    files("psycopg/psycopg", "psycopg_pool/psycopg_pool/", "pool", "pool_async"),
    classes(MEM0, "mem0/memory/main.py", "Memory", "AsyncMemory"),
    classes(MEM0, "mem0/client/main.py", "MemoryClient", "AsyncMemoryClient"),
    files(MEM0, "mem0/llms/", "openai", "azure_openai", "groq", "together", "deepseek", "vllm"),
    files(MEM0, "mem0/vector_stores/", "elasticsearch", "opensearch"),
    files(MEM0, "mem0/vector_stores/", "chroma", "milvus", "qdrant", "pgvector"),
    files(LANGGRAPH, f"{POSTGRES}checkpoint/postgres/", "__init__", "aio"),
    files(LANGGRAPH, f"{SQLITE}checkpoint/sqlite/", "__init__", "aio"),
    (LANGGRAPH, [f"{POSTGRES}checkpoint/postgres/aio.py", f"{SQLITE}checkpoint/sqlite/aio.py"]),
    (LANGGRAPH, [f"{POSTGRES}store/postgres/base.py", f"{SQLITE}store/sqlite/base.py"]),
    *(
        classes(LANGGRAPH, f"libs/langgraph/langgraph/pregel/{name}.py", "SyncPregelLoop", "AsyncPregelLoop")
        for name in ("loop", "_loop")
    ),
    classes(LANGGRAPH, "libs/langgraph/langgraph/pregel/remote.py", "RemoteGraph.{name}", "RemoteGraph.a{name}"),
]
