"""Classes to fill a repository with, and what `init` makes of it."""

from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.rules.groups import groups_in_tree
from consistency.rules.load import parse_rules

METHODS = ("start", "stop", "load", "save", "send", "receive", "flush", "reset", "pause", "resume")


def service(topic, name="Service", *, is_async=False, methods=6, shared=10, own=0, bases=""):
    """A class whose methods have `shared` statements about the topic, and `own` that no other class has."""
    lines = [f"class {name}{bases and f'({bases})'}:"]
    for method in METHODS[:methods]:
        lines.append(f"    {'async ' * is_async}def {method}(self, value):")
        wait = "await " * is_async
        lines += [f"        self.{topic}_{method}_{n} = {wait}convert(value)" for n in range(shared)]
        lines += [f"        self.{name}_{method}_{n} = other(value)" for n in range(own)]
    return "\n".join(lines) + "\n"


def loaded(repo, text):
    with Repository(str(repo.root)) as repository:
        tree = open_tree(repository)
        rules = parse_rules(text.encode(), "rules.yaml", [tree])
        return rules, groups_in_tree(rules, tree)


def proposed(repo):
    """The members of each group that is switched on, with patterns applied."""
    result = repo.run("init", "--print")
    if result.code == 1:
        return []
    names = (
        [m.path + (f"::{m.selector}" if m.selector else "") for m in g.members] for g in loaded(repo, result.out)[1]
    )
    return sorted(map(sorted, names))


def rules_of(repo):
    return loaded(repo, repo.run("init", "--print").out)[0].groups


def warned_after(repo, path, old, new):
    """Where `check` warns, under the rules that `init` writes, once the first `old` in a file becomes `new`."""
    assert repo.run("init").code == 0
    repo.commit()
    assert repo.run("rules").code == 0 and repo.run("audit").code in (0, 1)
    repo.write({path: repo.read(path).replace(old, new, 1)})
    return sorted(f"{finding['path']}::{finding['symbol']}" for finding in repo.findings())
