import pytest
from discover.projects import proposed, rules_of, service, warned_after

from consistency.rules import patterns

GUARD = "(self, value):\n        assert value\n"


def function(name, topic, is_async=False, size=8):
    body = "".join(f"        self.{topic}_{n} = {'await ' * is_async}convert(value)\n" for n in range(size))
    return f"    {'async ' * is_async}def {name}(self, value):\n{body}"


def graph(*pairs, more="", name="Graph"):
    return f"class {name}:\n" + "".join(function(a, a) + function(b, a, True) for a, b in pairs) + more


@pytest.mark.parametrize(
    "scheme",
    [
        ("{name}", "a{name}"),
        ("{name}", "{name}_async"),
        ("{name}", "async_{name}"),
        ("{name}_sync", "{name}_async"),
        ("{name}_sync", "{name}"),
    ],
)
def test_twin_methods_become_one_pattern(repo, scheme):
    pairs = [[side.format(name=name) for side in scheme] for name in ("invoke", "stream")]
    repo.commit({"graph.py": graph(*pairs)})
    (rule,) = rules_of(repo)
    assert [member.selector for member in rule.members] == [f"Graph.{side}" for side in scheme]
    assert (rule.name, rule.title) == ("sync-async-graph-methods", "Sync and Async Graph Methods")
    assert warned_after(repo, "graph.py", "(self, value):\n", GUARD) == [f"graph.py::Graph.{pairs[0][1]}"]


def test_private_twins_are_in_the_same_group(repo):
    repo.commit({"graph.py": graph(("_load", "_aload"), ("load", "aload"))})
    assert len(rules_of(repo)) == 1
    assert warned_after(repo, "graph.py", "(self, value):\n", GUARD) == ["graph.py::Graph._aload"]


@pytest.mark.parametrize(
    ("pattern", "text", "name"),
    [
        ("Graph.a{name}", "Graph.aget", "get"),
        ("Graph.a{name}", "Graph._aget", "_get"),
        ("Graph.a{name}", "Graph.__aenter__", "__enter__"),
        ("Graph.a{name}", "Graph.aget_all", "get_all"),
        ("Graph.a{name}", "Graph.get_all", None),
        ("Graph._a{name}", "Graph._aget", "get"),
        ("_aux.a{name}", "_aux._aget", "_get"),
        ("a{name}", "_arun", "_run"),
        ("lib/a{name}.py", "lib/_arun.py", None),
    ],
)
def test_the_a_of_a_twin_follows_its_underscores(pattern, text, name):
    assert patterns.match(pattern, text) == (name and {"name": name})


def test_a_method_that_only_starts_with_a_has_no_twin(repo):
    repo.commit({"graph.py": graph(("run", "arun"), ("get", "aget"), more=function("add", "run"))})
    assert warned_after(repo, "graph.py", "add(self, value):\n", f"add{GUARD}") == []


def test_wrappers_and_mere_namesakes_are_ignored(repo):
    wrapper = function("draw", "ink") + "    async def adraw(self, value):\n        return self.draw(value)\n"
    namesakes = function("round", "maths") + function("around", "maths")
    repo.commit({"graph.py": graph(("run", "arun"), ("get", "aget"), more=wrapper + namesakes)})
    assert rules_of(repo)[0].ignore == ("Graph.draw", "Graph.adraw", "Graph.round", "Graph.around")
    assert warned_after(repo, "graph.py", "round(self, value):\n", f"round{GUARD}") == []


def test_one_pair_of_functions_is_named_outright(repo):
    functions = function("retry", "x", size=12) + function("aretry", "x", True, size=12)
    repo.commit({"retry.py": functions})
    assert proposed(repo) == [["retry.py::aretry", "retry.py::retry"]]


def test_a_suffix_that_several_classes_use_is_one_group(repo):
    repo.commit({"events.py": graph(("run", "run_async")) + graph(("get", "get_async"), name="Tree")})
    assert proposed(repo) == [["events.py::{name}", "events.py::{name}_async"]]


def async_saver(topic):
    """Its work is in `astart` and so on, and `start` only waits for that."""
    text = service(topic, "AsyncSaver", is_async=True).replace("async def ", "async def a")
    return text + "".join(
        f"    def {n}(self, value):\n        return wait(self.a{n}(value))\n" for n in ("start", "stop")
    )


def test_twin_classes_in_files_of_other_names(repo):
    repo.commit({"pg/__init__.py": service("pg", "Saver", methods=2), "pg/aio.py": async_saver("pg")})
    assert proposed(repo) == [["pg/__init__.py", "pg/aio.py"]]
    assert rules_of(repo)[0].title == "Sync and Async Saver"


def test_twin_classes_amid_other_code_are_named_outright(repo):
    first = service("pg", "Saver", methods=2) + service("x", "Schema", methods=10)
    repo.commit({"models.py": first, "tasks.py": async_saver("pg") + service("y", "Queue", methods=10)})
    assert proposed(repo) == [["models.py::Saver", "tasks.py::AsyncSaver"]]


def test_twin_names_alone_make_no_group(repo):
    repo.commit({"models.py": service("disk", "Saver"), "tasks.py": async_saver("net")})
    assert proposed(repo) == []


def test_each_back_end_pairs_with_its_own_twin(repo):
    for name in ("pg", "lite"):
        own = service(name, f"{name.title()}Saver", shared=6) + service("sql", "Queries", shared=8)
        repo.write({f"{name}/base.py": own, f"{name}/tasks.py": own.replace("class ", "class Async")})
    assert {("lite/base.py", "lite/tasks.py"), ("pg/base.py", "pg/tasks.py")} <= set(map(tuple, proposed(repo)))
