"""`check` on generated twins. PARITY_SEEDS=1000 runs more of them."""

import ast
import copy
import os
import re
from random import Random

import pytest
from parity.twins import check
from scratch import rules_for

pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("PARITY_SEEDS", "20"))))

VALUES = ("rows", "limit", "self.size", "len(rows)", "self.cfg['cap']")
LOCALS = ("first", "second")
GUARDS = (
    "assert {test}",
    "if {test}:\n    raise ValueError('Bad.')",
    "if {test}:\n    raise TypeError('Wrong.')",
    "if {test}:\n    return",
)
SIMPLE = (
    "self.model.{verb}({value})",
    "self.model.{verb}({value}, count={number})",
    "{local} = self.model.{verb}({value})",
    "self.{flag} = {truth}",
    "print('Working')",
)
BLOCKS = ("if {test}:", "for _ in {value}:", "with self.model.{verb}():")


def filled(template, random):
    """From few words, so that look-alikes are common."""
    value = random.choice(VALUES + LOCALS)
    return template.format(
        test=f"{value} {random.choice(('<', '>', '==', '>='))} {random.randrange(4)}",
        value=value,
        verb=random.choice(("feed", "flush", "clip", "step")),
        number=random.randrange(4),
        local=random.choice(LOCALS),
        flag=random.choice(("ready", "dirty")),
        truth=random.choice((True, False)),
    )


def statement(random, depth=0):
    if depth < 2 and random.random() < 0.25:
        [block] = ast.parse(f"{filled(random.choice(BLOCKS), random)} pass").body
        block.body = [work(random), *(statement(random, depth + 1) for _ in range(random.randrange(3)))]
        return block
    return guard(random) if random.random() < 0.3 else work(random)


def work(random):
    return ast.parse(filled(random.choice(SIMPLE[:-1]), random)).body[0]


def guard(random):
    return ast.parse(filled(random.choice(GUARDS), random)).body[0]


def module(random):
    tree = ast.parse(
        "class Worker:\n    def __init__(self, model, cfg):\n"
        "        self.model, self.cfg, self.size, self.ready, self.dirty = model, cfg, 0, False, False\n"
    )
    for name in ("train", "score"):
        [method] = ast.parse(f"def {name}(self, rows, limit):\n    first, second = rows").body
        method.body += [statement(random) for _ in range(random.randint(2, 7))]
        tree.body[0].body.append(method)
    return tree


def place(tree, random):
    """A method, one of its blocks that does work, and a position in it."""
    method = random.choice(tree.body[0].body[1:])
    holders = [n for n in ast.walk(method) if hasattr(n, "body") and not isinstance(n.body[0], ast.Raise | ast.Return)]
    block = random.choice(holders).body
    return method, block, random.randint(1, len(block))


def edited(tree, random):
    tree = copy.deepcopy(tree)
    for _ in range(random.randint(1, 3)):
        _, block, position = place(tree, random)
        block[position : position + random.randrange(2)] = [statement(random) for _ in range(random.randrange(3))]
    return tree


class Cosmetics(ast.NodeTransformer):
    def __init__(self, random):
        self.random = random
        self.names = {name: f"{name}_part" for name in LOCALS if random.random() < 0.5}

    def visit_Name(self, node):
        return ast.Name(self.names.get(node.id, node.id), node.ctx)

    def visit_Compare(self, node):
        self.generic_visit(node)
        mirrored = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Eq: ast.Eq}[type(node.ops[0])]
        return self.random.choice((node, ast.Compare(node.comparators[0], [mirrored()], [node.left])))

    def visit_Raise(self, node):
        node.exc.args = [ast.Constant(f"Failure {self.random.randrange(99)}.")]
        return node

    def visit_ClassDef(self, node):
        self.generic_visit(node)
        self.random.shuffle(node.body)
        for method in node.body:
            method.body[:0] = [ast.Expr(ast.Constant("Does its part."))] * self.random.randrange(2)
            method.returns = self.random.choice((None, ast.Name("object")))
        return node


def restyled(tree, random):
    text = ast.unparse(Cosmetics(random).visit(copy.deepcopy(tree))).replace("'", random.choice("'\""))
    text = re.sub(r"(?m)$", lambda _: random.choice(("", "", "", "\n", "  # a remark")), text)
    return text.replace("    ", random.choice(("  ", "\t", "    ")))


def findings(repo, before, ours, theirs, notes=True):
    text, ours, theirs = (side if isinstance(side, str) else ast.unparse(side) for side in (before, ours, theirs))
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": text.encode(), "b.py": text.encode()})
    repo.write({"a.py": ours.encode(), "b.py": theirs.encode()})
    return [(f["check"], f["severity"], f["path"], f["symbol"]) for f in check(repo, notes=notes)]


def with_new_guard(tree, random):
    """One that its method does not have yet, and that method's symbol."""
    tree = copy.deepcopy(tree)
    method, block, position = place(tree, random)
    tests = {ast.dump(node.test) for node in ast.walk(method) if hasattr(node, "test")}
    new = guard(random)
    while ast.dump(new.test) in tests:
        new = guard(random)
    block.insert(position, new)
    return tree, f"Worker.{method.name}"


def test_a_cosmetic_rewrite_is_silent(repo, seed):
    tree = module(random := Random(seed))
    assert findings(repo, tree, restyled(tree, random), tree) == []


def test_a_mirrored_edit_is_silent(repo, seed):
    tree = module(random := Random(seed))
    after = edited(tree, random)
    assert findings(repo, tree, after, after) == []


def test_a_mirrored_edit_in_another_style_is_silent(repo, seed):
    tree = module(random := Random(seed))
    after = edited(tree, random)
    assert findings(repo, tree, after, restyled(after, random), notes=False) == []


def test_a_guard_for_one_twin_is_an_error(repo, seed):
    tree = module(random := Random(seed))
    after, symbol = with_new_guard(tree, random)
    assert findings(repo, tree, restyled(after, random), tree) == [("guard", "error", "b.py", symbol)]


def test_a_guard_taken_from_one_twin_is_an_error(repo, seed):
    tree = module(random := Random(seed))
    before, symbol = with_new_guard(tree, random)
    assert findings(repo, before, tree, before) == [("guard", "error", "b.py", symbol)]


def test_a_guard_for_one_twin_is_an_error_beside_mirrored_edits(repo, seed):
    tree = module(random := Random(seed))
    both = edited(tree, random)
    after, symbol = with_new_guard(both, random)
    assert ("guard", "error", "b.py", symbol) in findings(repo, tree, after, both)
