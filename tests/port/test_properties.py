"""`fix` on generated siblings. PORT_SEEDS=2000 runs more of them."""

import ast
import os
import re
from random import Random

import pytest
from port.generated import NAMES, Author, Line, Style, blocks_in, text_of
from scratch import Scratch, rules_for

SEEDS = range(int(os.environ.get("PORT_SEEDS", "25")))


def random_style(random):
    names = random.choice((NAMES, ("batch", "cap", "kind")))
    return Style(random.choice(("    ", "  ", "\t")), random.random() < 0.4, random.random() < 0.4, names)


def fix(repo, before, after, sibling):
    """Checks what holds for any port. Returns the sibling's text, and whether `fix` had nothing to add to it."""
    repo.commit({"rules.yaml": rules_for("a.py", "b.py"), "a.py": before.encode(), "b.py": sibling.encode()})
    repo.write({"a.py": after.encode()})
    found = repo.run("fix", "--format", "json").json["findings"]
    result = repo.read("b.py")
    compile(result, "b.py", "exec")
    assert repo.read("a.py") == after
    standing = repo.findings(notes=True)
    assert not {f["id"] for f in found if f["fixable"]} & {f["id"] for f in standing}
    assert repo.run("fix", "--diff").out == ""
    return result, all(f["fixable"] for f in found) and not standing


def test_a_twin_gets_the_very_same_edit(tmp_path):
    complete = 0
    for seed in SEEDS:
        author = Author(random := Random(seed))
        old = author.block(2, least=4)
        new = author.edited(old, random.randint(1, 3))
        ours, theirs = random_style(random), random_style(random)
        texts = text_of(old, ours), text_of(new, ours), text_of(old, theirs)
        result, is_complete = fix(Scratch(tmp_path / str(seed)), *texts)
        if is_complete:
            complete += 1
            assert ast.unparse(ast.parse(result)) == ast.unparse(ast.parse(text_of(new, theirs))), seed
    assert complete >= 0.8 * len(SEEDS)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_siblings_own_lines_stay(repo, seed):
    author = Author(random := Random(-1 - seed))
    old = author.block(2, least=4)
    new = author.edited(old, random.randint(1, 3))
    own = author.edited(old, 0)
    for number in range(4):
        block = random.choice(list(blocks_in(own)))
        block.insert(random.randrange(len(block)), Line(f"link.own{number} += {number}  # own{number}"))
    own.insert(random.randrange(len(own)), Line("# own4"))
    ours, theirs = random_style(random), random_style(random)
    sibling = text_of(own, theirs)
    result, _ = fix(repo, text_of(old, ours), text_of(new, ours), sibling)
    assert re.findall(r"\S.*own\d.*", result) == re.findall(r"\S.*own\d.*", sibling)
    assert result.splitlines()[:5] == sibling.splitlines()[:5]


@pytest.mark.parametrize("seed", SEEDS)
def test_an_addition_leaves_every_other_byte(repo, seed):
    author = Author(random := Random(seed))
    old = author.block(2, least=4)
    new = author.edited(old, 0)
    author.add(new, random.randrange(len(new)))
    ours, theirs = random_style(random), random_style(random)
    endings = ("\n", "\r\n", "  \n", "  # é\r\n", "\n\n")
    sibling = "".join(line + random.choice(endings) for line in text_of(old, theirs).splitlines())
    result, _ = fix(repo, text_of(old, ours), text_of(new, ours), sibling)
    assert result != sibling
    lines = iter(result.splitlines(keepends=True))
    assert all(line in lines for line in sibling.splitlines(keepends=True))
