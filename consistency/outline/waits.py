"""The standard library's calls that wait. Names are in full, with a class for its instance: `queue.Queue.get`."""

LOCKS = ("Lock", "Semaphore", "BoundedSemaphore", "Condition")
QUEUES = ("Queue", "LifoQueue", "PriorityQueue")
# Without their package: asyncio's are awaited, and their namesakes for threads block.
WAITS = frozenset(
    (
        *(f"{lock}.acquire" for lock in LOCKS),
        *(f"{queue}.{method}" for queue in QUEUES for method in ("put", "get", "join")),
        *("Event.wait", "Condition.wait", "Condition.wait_for", "Barrier.wait", "Thread.join", "sleep"),
    )
)


def blocks_event_loop(callee: str) -> bool:
    package, _, rest = callee.partition(".")
    if package in ("threading", "queue", "time"):
        return rest in WAITS
    return callee.startswith(("concurrent.futures.", "select.select", "select.poll", "selectors."))
