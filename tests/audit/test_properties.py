"""Seeded properties: `audit` answers as `check` does, and the order of members does not count."""

from random import Random
from textwrap import indent

import pytest
from scratch import rules_for

WORK = [
    "rows = self.load(key, size)",
    "self.store.write(key, size)",
    "self.count += size",
    "self.notify(key)",
    "if self.count:\n    self.store.trim(key, size)",
    "with self.lock:\n    self.store.flush(key, size)",
]
GUARDS = [
    ("not key", "key"),
    ("size < 1", "size >= 1"),
    ("key is None", "key is not None"),
    ("size > 64", "size <= 64"),
]


def guard(test, error="ValueError"):
    return f"if {test}:\n    raise {error}('refused')"


# What the sibling makes of a guard, and whether that is a port.
PORTS = {
    "the same": (lambda test, opposite, work: [guard(test), *work], True),
    "the opposite, negated": (lambda test, opposite, work: [guard(f"not ({opposite})"), *work], True),
    "in a helper": (lambda test, opposite, work: ["self._vet(key, size)", *work], True),
    "nothing": (lambda test, opposite, work: work, False),
    "after the work": (lambda test, opposite, work: [*work, guard(test)], False),
    "swallowed": (
        lambda test, opposite, work: [f"try:\n{indent(guard(test), '    ')}\nexcept Exception:\n    pass", *work],
        False,
    ),
    "under a condition": (lambda test, opposite, work: [f"if self.lock:\n{indent(guard(test), '    ')}", *work], False),
    "another error": (lambda test, opposite, work: [guard(test, "KeyError"), *work], False),
}


def module(body, helper="", is_async=False):
    functions = {"put": [*body, "return self.count"]} | ({"_vet": [helper]} if helper else {})
    blocks = {name: indent("\n".join(lines), "    ") for name, lines in functions.items()}
    text = "async " * is_async + "".join(f"def {name}(self, key, size):\n{block}\n" for name, block in blocks.items())
    return f"class Store:\n{indent(text, '    ')}"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("port", PORTS)
def test_check_and_audit_give_one_answer(repo, port, seed):
    random = Random(f"{port} {seed}")
    work, (test, opposite) = random.sample(WORK, random.randint(2, 5)), random.choice(GUARDS)
    (source, sibling), is_async = random.sample(["a.py", "b.py"], 2), random.random() < 0.5
    made, is_ported = PORTS[port]
    base = repo.commit(
        {source: module(work), sibling: module(work, "", is_async), "rules.yaml": rules_for("a.py", "b.py")}
    )
    helper = guard(test) * (port == "in a helper")
    repo.commit({sibling: module(made(test, opposite, work), helper, is_async)})
    repo.commit({source: module([guard(test), *work])})

    def on_the_guard(findings):
        return [(f["verdict"], f["symbol"]) for f in findings if (f["path"], f["check"]) == (sibling, "guard")]

    checked = on_the_guard(repo.findings("--base", base, notes=True))
    assert on_the_guard(repo.run("audit", "--format", "json").json["findings"]) == checked
    assert bool(checked) is not is_ported


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_members_does_not_count(repo, seed):
    random = Random(seed)
    statements = [*(guard(test) for test, _ in GUARDS), *WORK]

    def version():
        kept = (statement for statement in statements if random.random() < 0.8)
        return module([s.replace("64", random.choice(["64", "32"])) for s in kept], guard("key") * random.randint(0, 1))

    files = [f"{name}.py" for name in "abcdefg"[: random.choice([2, 2, 3, 4, 7])]]
    for path in files * 2:
        repo.commit({path: version()})

    def result(order):
        return repo.run("audit", "--format", "json", "--top", "1", *order).json["findings"]

    assert result(files) == result(files[::-1]) == result(random.sample(files, len(files))) != []
    assert repo.run("audit", "--notes", *files).out.replace(" ".join(files), " ".join(files[::-1])) == (
        repo.run("audit", "--notes", *files[::-1]).out
    )
