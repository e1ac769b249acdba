import pytest
from discover.projects import rules_of, service


@pytest.mark.parametrize(
    ("classes", "name", "title"),
    [
        ({"cpu_runner": "CPURunner", "gpu_runner": "GPURunner"}, "cpu-gpu-runner", "CPU and GPU Runner"),
        (
            {"a/mysql_read_pool_v2": "MySQLReadPool", "b/mysql_write_pool_v2": "MySQLWritePool"},
            "mysql-read-write-pool",
            "MySQL Read and Write Pool",
        ),
        ({"job_queue": "Queue", "job_queue_v2": "Queue"}, "job-queue", "Job Queue"),
        ({"red/parser": "Parser", "blue/parser": "Parser"}, "blue-red-parser", "Blue and Red Parser"),
        ({"red/__init__": "Paint", "blue/base": "Paint"}, "blue-red", "Blue and Red"),
        ({"loader": "Loader", "lazy_loader": "Loader"}, "lazy-loader", "Lazy Loader and Loader"),
        ({f"{n}_job_queue": "Queue" for n in ("disk", "net", "ram")}, "job-queue", "Job Queue"),
        ({"api": "HTTPClient", "aio/api": "AsyncHTTPClient"}, "sync-async-http-client", "Sync and Async HTTP Client"),
        ({"red/and": "A", "red/and_v2": "A"}, "siblings", "And"),
        ({"_": "A", "__": "B"}, "siblings", "Siblings"),
    ],
)
def test_a_group_is_named_as_a_person_would(repo, classes, name, title):
    repo.commit({f"{path}.py": service("same", cls) for path, cls in classes.items()})
    assert [(rule.name, rule.title) for rule in rules_of(repo)] == [(name, title)]


def test_a_pattern_is_named_after_its_package(repo):
    repo.commit({f"src/shop/{side}{n}.py": service(n) for n in ("cart", "pay", "ship") for side in ("", "async_")})
    assert [rule.name for rule in rules_of(repo)] == ["sync-async-shop"]


def test_namesakes_are_told_apart_by_where_they_are(repo):
    sizes = {"mail": 10, "billing": 8, "search": 6}
    repo.commit({f"{n}/{side}client.py": service(n, "Client", shared=sizes[n]) for n in sizes for side in ("", "aio_")})
    expected = ["sync-async-client", "billing-sync-async-client", "search-sync-async-client"]
    assert [rule.name for rule in rules_of(repo)] == expected
