"""Runs what `fix` writes. A class is generated, a sibling derived from it, and the first one edited.

The same edit, made to the sibling's tree, gives the references. There are several if a statement of the sibling's own
stands at the place, and none if no port could be right. A port is right if it behaves as one of them does.
"""

import asyncio
import copy
import inspect
import re
import sys
from itertools import count, product
from random import Random
from types import ModuleType
from typing import NamedTuple

from scratch import Scratch, rules_for

KINDS = ("identical", "flavours", "diverged")
SCENARIOS = 12
# `A ` and `W ` stand for `async ` and `await `.
TOOLS = """\
from contextlib import Mcontextmanager

class Held:
    def __init__(self, link, name):
        self.link, self.name, self.is_open = link, name, False
    A def acquire(self):
        assert not self.is_open
        self.is_open = self.link.note(self.name, "acquire")
    def release(self):
        assert self.is_open
        self.is_open = not self.link.note(self.name, "release")
    A def write(self, *values, **options):
        self.link.note(self.name, self.is_open, *values, **options)
    A def __Penter__(self):
        W self.acquire()
        return self
    A def __Pexit__(self, *error):
        self.release()

class Link:
    def __init__(self, events, fails):
        self.events, self.fails = events, fails
    def note(self, *values, **options):
        self.events.append((values, sorted(options.items())))
        return True
    A def push(self, number, *values, **options):
        self.note("push", number, *values, **options)
        if self.fails(number):
            raise OSError(number)
    A def erase(self, number, *values, **options):
        self.note("erase", number, *values, **options)
    A def fetch(self, number, *values, **options):
        self.note("fetch", number, *values, **options)
        return number
    A def scan(self, number):
        yield number
        yield number + 1
    def file(self, number) -> Held:
        return Held(self, number)
    @Mcontextmanager
    A def session(self, number):
        self.note("begin", number)
        try:
            yield
        finally:
            self.note("end", number)
"""


def tools(is_async):
    words = {"A ": "async ", "W ": "await ", "Mcontext": "asynccontext", "__P": "__a"}
    plain = {"Mcontext": "context", "__P": "__"}
    return re.sub("|".join(words), lambda word: (words if is_async else plain).get(word[0], ""), TOOLS)


class Style(NamedTuple):
    flavour: str = "plain"  # or "async", or "hops": asynchronous, with blocking calls in threads
    renamed: bool = False


class Node:
    """`text` has `{a}` for `async`, `{w}` for `await` and `<…>` round a call that may block."""

    def __init__(self, number, text, *clauses, opposite=None):
        self.number, self.text, self.opposite = number, text, opposite
        self.blocks = [list(block) for block in clauses[::2]]
        self.headers = list(clauses[1::2])  # of the further clauses
        self.is_own = self.is_inverted = False

    def lines(self, style):
        headers, blocks = [self.text, *self.headers], self.blocks
        if self.is_inverted:
            headers, blocks = [f"if {self.opposite}", "else"], blocks[::-1]
        if not blocks:
            return [spelled(self.text, style)]
        found = []
        for header, block in zip(headers, blocks, strict=True):
            found += [f"{spelled(header, style)}:", *(f"    {line}" for node in block for line in node.lines(style))]
        return found

    def walk(self):
        yield self
        yield from (inner for block in self.blocks for node in block for inner in node.walk())

    @property
    def leaves(self):
        return any(node.text.startswith(("return", "raise")) for node in self.walk())


def spelled(text, style):
    call = {"plain": r"\1(\2)", "async": r"await \1(\2)", "hops": r"await asyncio.to_thread(\1, \2)"}[style.flavour]
    text = re.sub(r"<([\w.]+)\((.*)\)>", call, text)
    text = text.format(a="async " * (style.flavour == "async"), w="await " * (style.flavour == "async"))
    if style.renamed:
        text = re.sub(r"\brows\b", "batch", re.sub(r"\bvalue(\d)", r"found\1", text))
    return text


def module_text(root, style):
    head = "import asyncio\n" * (style.flavour == "hops")
    head += f"from {'async' if style.flavour == 'async' else 'plain'}_tools import Held, Link\n\n\nclass Worker:\n"
    head += "    def __init__(self, events, fails):\n        self.link = Link(events, fails)\n"
    head += '        self.lock = Held(self.link, "lock")\n\n'
    lines = root.lines(style)
    return head + f"    {'async ' * (style.flavour != 'plain')}" + "\n    ".join(lines) + "\n"


class Author:
    """Each statement has a number of its own."""

    def __init__(self, random):
        self.random, self.numbers = random, count(10)
        self.yields = random.random() < 0.15

    def node(self, text, *clauses, **options):
        number = next(self.numbers)
        return Node(number, text.replace("#", str(number)), *clauses, **options)

    def call(self, names):
        method = self.random.choice(("push", "push", "erase", "note"))
        text = f"self.link.{method}(#, {self.random.choice(names)})"
        if self.yields and self.random.random() < 0.2:
            return self.node("yield rows + #")
        return self.node(text if method == "note" else f"<{text}>")

    def condition(self):
        a, b = (f"mode.c{next(self.numbers)}" for _ in range(2))
        return self.random.choice(
            (
                (a, f"not {a}"),
                (f"{a} is None", f"{a} is not None"),
                (f"{a} == 2", f"{a} != 2"),
                (f"rows > {len(a) % 2 + int(a[6:])}", f"rows <= {len(a) % 2 + int(a[6:])}"),
                (f"{a} and {b}", f"not {a} or not {b}"),
            )
        )

    def guard(self):
        ending = self.random.choice(('raise ValueError("number #")', "return" if self.yields else "return #"))
        return self.node(f"if {self.condition()[0]}", [self.node(ending)])

    def around(self, block, names):
        test, opposite = self.condition()
        return self.random.choice(
            (
                lambda: self.node(f"if {test}", block),
                lambda: self.node(f"if {test}", block, "else", self.block(0, names), opposite=opposite),
                lambda: self.node(f"if {test}", block, "else", self.block(0, names), opposite=opposite),
                lambda: self.node("{a}with self.link.session(#)", block),
                lambda: self.node("{a}for item# in self.link.scan(#)", block),
                lambda: self.node("try", block, "except OSError", [self.call(names)]),
                lambda: self.node("try", block, "finally", [self.node("self.link.note(#)")]),
            )
        )()

    def statement(self, depth, names):
        roll = self.random.random()
        if depth and roll < 0.3:
            return self.around(self.block(depth - 1, names), names)
        if depth and roll < 0.37:
            node = self.node("{a}with self.link.file(#) as file#", [self.call(names)])
            node.blocks[0].append(self.node(f"{{w}}file{node.number}.write(#)"))
            return node
        return self.guard() if roll > 0.9 else self.call(names)

    def block(self, depth, names, least=1):
        return [self.statement(depth, names) for _ in range(self.random.randint(least, least + 2))]

    def function(self):
        first = self.node("value# = <self.link.fetch(#, rows)>")
        self.names = ["rows", f"value{first.number}"]
        last = self.node(f"{'yield' if self.yields else 'return'} {self.names[1]}")
        opening = [self.node("<self.link.push(#, rows)>"), first]
        return Node(0, "def run(self, rows, mode)", [*opening, *self.block(2, self.names, least=3), last])

    def diverge(self, root):
        for node in list(root.walk()):
            node.is_inverted = bool(node.opposite) and self.random.random() < 0.5
            if node.text.endswith(")>") and self.random.random() < 0.15:
                node.text = f"{node.text[:-2]}, pool={node.number})>"
        for _ in range(self.random.randint(1, 3)):
            block, low, high = self.random.choice(list(open_blocks(root)))
            own = self.guard() if self.random.random() < 0.4 else self.call(["rows"])
            for inner in own.walk():
                inner.is_own = True
            block.insert(self.random.randint(low, high), own)

    def edit(self, root):
        """A function that gives each right result of one edit to a tree."""
        block, low, high = self.random.choice(list(open_blocks(root)))
        at = self.random.randrange(low, high)
        run = block[at : min(at + self.random.randint(1, 3), high)]
        node, names, roll = block[at], self.names, self.random.randrange(10)
        if roll == 0 and len(block) > 1:
            return lambda tree: replaced(tree, [node], lambda own: [] if not has_own(own) else None)
        if roll in (1, 2) and node.text.endswith((")", ")>")) and node.text.startswith(("<", "self")):
            number = next(self.numbers)
            change = (r"\)>?$", rf", level={number}\g<0>") if roll == 1 else (r"\(\d+", f"({number}")
            return lambda tree: retexted(tree, node, *change)
        if roll == 1 and node.text.startswith("if "):
            extra = f"mode.c{next(self.numbers)}"
            return lambda tree: narrowed(tree, node, extra)
        if roll == 3:
            wrapper = self.around([], names)
            return lambda tree: replaced(tree, run, lambda own: wrapped(own, wrapper))
        if roll == 4:
            pair = self.node("{w}self.lock.acquire()"), self.node("self.lock.release()")
            return lambda tree: paired(tree, run, *pair)
        if roll == 5 and node.text.startswith("{a}with self.link.session"):
            return lambda tree: replaced(tree, [node], lambda own: own[0].blocks[0])
        if roll == 6 and len(run) > 1 and not (run[0].blocks or run[1].blocks):
            return lambda tree: replaced(tree, run[:2], lambda own: own[::-1] if len(own) == 2 else None)
        new = self.guard() if roll == 7 else self.statement(1, names)
        after = self.random.randrange(2)
        return lambda tree: inserted(tree, node, after, new)


def open_blocks(root):
    """Each block that may be edited, with the range of positions in it."""
    yield root.blocks[0], 2, len(root.blocks[0]) - 1
    for node in list(root.walk())[1:]:
        yield from ((block, 0, len(block)) for block in node.blocks if not (block[-1].leaves and not block[-1].blocks))


def located(tree, node):
    """In a copy of the tree."""
    tree = copy.deepcopy(tree)
    for block in (block for holder in tree.walk() for block in holder.blocks):
        for at, other in enumerate(block):
            if other.number == node.number:
                return tree, block, at
    raise AssertionError("the sibling has every statement of the source")


def has_own(nodes):
    return any(inner.is_own for node in nodes for inner in node.walk())


def gap(block, at, after):
    """The positions beside a statement that only the sibling's own statements part."""
    positions = [at + after]
    while 0 <= (beyond := positions[-1] - (not after)) < len(block) and block[beyond].is_own:
        positions.append(beyond + after)
    return positions


def inserted(tree, node, after, new):
    for position in gap(*located(tree, node)[1:], after):
        result, block, _ = located(tree, node)
        block.insert(position, new)
        yield result


def spans(tree, run):
    (_, block, first), last = located(tree, run[0]), located(tree, run[-1])[2]
    return product(gap(block, first, 0), gap(block, last, 1))


def replaced(tree, run, replacement):
    result, block, first = located(tree, run[0])
    stop = located(tree, run[-1])[2] + 1
    if (nodes := replacement(block[first:stop])) is not None:
        block[first:stop] = nodes
        yield result


def wrapped(nodes, wrapper):
    """The sibling's own statements may come into a `with` or `try`, but not under a condition or into a loop."""
    if any(node.is_own for node in nodes) and wrapper.text.startswith(("if", "{a}for")):
        return None
    wrapper = copy.deepcopy(wrapper)
    wrapper.blocks[0] = nodes
    return [wrapper]


def paired(tree, run, opening, closing):
    for start, stop in spans(tree, run):
        result, block, _ = located(tree, run[0])
        if not any(inner.is_own and inner.leaves for node in block[start:stop] for inner in node.walk()):
            block[start:stop] = [opening, *block[start:stop], closing]
            yield result


def retexted(tree, node, pattern, replacement):
    result, block, at = located(tree, node)
    block[at].text = re.sub(pattern, replacement, block[at].text, count=1)
    yield result


def narrowed(tree, node, extra):
    result, block, at = located(tree, node)
    block[at].text += f" and {extra}"
    block[at].opposite = f"not ({block[at].text[3:]})"
    yield result


class Round(NamedTuple):
    seed: int
    kind: str
    before: str
    after: str
    sibling: str
    references: list


def round_for(seed):
    random, kind = Random(seed), KINDS[seed % len(KINDS)]
    author = Author(random)
    source = author.function()
    sibling = copy.deepcopy(source)
    flavours = [random.choice(("plain", "async"))] * 2
    if kind == "flavours" or (kind == "diverged" and random.random() < 0.5):
        flavours = random.sample(("plain", random.choice(("async", "async", "hops"))), 2)
    ours, theirs = Style(flavours[0]), Style(flavours[1], kind == "diverged" and random.random() < 0.5)
    if kind == "diverged":
        author.diverge(sibling)
    edit = author.edit(source)
    texts = (module_text(source, ours), module_text(next(edit(source)), ours), module_text(sibling, theirs))
    return Round(seed, kind, *texts, [module_text(tree, theirs) for tree in edit(sibling)])


class Mode:
    def __init__(self, scenario):
        self.scenario = scenario

    def __getattr__(self, name):
        return Random(f"{self.scenario} {name}").choice((None, 0, 0, 1, 2))


async def behaviour(text):
    """What the class does in each scenario: its calls, what it yields, and how it ends."""
    exec(text, namespace := {})
    found = []
    for scenario in range(SCENARIOS):
        events = []
        worker = namespace["Worker"](events, lambda number, at=scenario: at > 3 and (number + at) % 9 == 0)
        try:
            result = worker.run(scenario * 6, Mode(scenario))
            if inspect.isasyncgen(result):
                async for item in result:
                    events.append(item)
            elif inspect.isgenerator(result):
                events += result
            else:
                events.append(await result if inspect.iscoroutine(result) else result)
        except Exception as error:
            events.append(repr(error))
        found.append(events)
    return found


class Outcome(NamedTuple):
    round: Round
    result: str  # "ported", "left" or "wrong"
    text: str
    advice: str


def play(folder, seeds):
    """One repository and one `fix` for all of them."""
    rounds, repo = list(map(round_for, seeds)), Scratch(folder)
    helpers = {"plain_tools": tools(False), "async_tools": tools(True)}
    checks = "checks: {guard: error, flag: error, signature: warning, code: warning}"  # whatever the confidence
    files = {f"{name}.py": text for name, text in helpers.items()}
    for one in rounds:
        files |= {f"a/m{one.seed}.py": one.before, f"b/m{one.seed}.py": one.sibling}
    repo.commit({"rules.yaml": rules_for("a/{name}.py", "b/{name}.py", extra=checks), **files})
    repo.write({f"a/m{one.seed}.py": one.after for one in rounds})
    findings = repo.run("fix", "--format", "json").json["findings"]
    advice = {finding["path"]: finding["advice"] or "" for finding in findings if not finding["fixable"]}
    for name, text in helpers.items():
        exec(text, vars(sys.modules.setdefault(name, ModuleType(name))))

    async def judged(one):
        text = repo.read(path := f"b/m{one.seed}.py")
        if text == one.sibling and repo.read(f"a/m{one.seed}.py") == one.after:
            return Outcome(one, "left", text, advice.get(path, "no finding"))
        is_right = text in one.references or await behaviour(text) in [await behaviour(r) for r in one.references]
        is_right &= repo.read(f"a/m{one.seed}.py") == one.after
        return Outcome(one, "ported" if is_right else "wrong", text, advice.get(path, ""))

    async def all_judged():
        return [await judged(one) for one in rounds]

    return asyncio.run(all_judged())
