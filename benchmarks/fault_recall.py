"""How often `docstring` notices that the code behind a true claim is gone.

    python benchmarks/fault_recall.py --clones DIR [--sample 10] [OWNER/NAME ...]

For a seeded sample of the variables, options and private functions that a project both defines and names in a
docstring, this renames the name everywhere but in docstrings, and checks that change.
"""

import argparse
import random
import re
import sys
from collections import Counter
from pathlib import Path

from standing_faults import EVERYTHING, PROJECTS

from consistency.checks.docstring.claims import NAME, docstrings
from consistency.checks.docstring.code_search import CodeSearch
from consistency.cli import RECURSION_LIMIT
from consistency.git.comparison import Comparison
from consistency.git.repository import Repository
from consistency.git.trees import CommitTree, EditedTree
from consistency.outline.project import Project
from consistency.review import review
from consistency.rules.model import Rules
from consistency.rules.patterns import is_test

DEFINITIONS = {
    "variable": r"""(?:environ\.get\(|getenv\()\s*["'](\w+)["']""",
    "option": r"""add_argument\(\s*["'](--[\w-]+)["']""",
    "helper": r"def (_[a-z]\w+)\(",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="*", default=PROJECTS)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--sample", type=int, default=10, help="names of each kind, for each project")
    options = parser.parse_args()
    sys.setrecursionlimit(RECURSION_LIMIT)
    tried, caught = Counter(), Counter()
    for project_name in options.projects:
        with Repository(str(options.clones / project_name.replace("/", "+") / "repo")) as repository:
            tree = CommitTree(repository, repository.commit("HEAD"))
            project, search = Project(tree), CodeSearch(tree)
            for kind, names in documented_names(project, search).items():
                for name in random.Random(0).sample(names, min(options.sample, len(names))):
                    change = Comparison(tree, EditedTree(tree, renamed(name, project, search)))
                    report = review(change, Rules("benchmark", docstrings=EVERYTHING), outlines=project.outlines).report
                    found = any(f"`{name}`" in finding.title for finding in report.findings)
                    tried[kind] += 1
                    caught[kind] += found
                    print(f"{'caught' if found else 'missed'} {project_name} {name}")
    for kind, total in tried.items():
        print(f"{kind}: {caught[kind]} of {total}")


def documented_names(project: Project, search: CodeSearch) -> dict[str, list[str]]:
    paths = [path for path in search.tree.python_files if not is_test(path)]
    modules = filter(None, map(project.find_module, paths))
    named = {found[0] for module in modules for _, doc in docstrings(module) for found in NAME.finditer(doc.text)}
    code = "\n".join(map(search.code, paths))
    return {kind: sorted(named & set(re.findall(pattern, code))) for kind, pattern in DEFINITIONS.items()}


def renamed(name: str, project: Project, search: CodeSearch) -> dict[str, bytes]:
    """An option's field, such as `dry_run`, is renamed with it."""
    words = [name, name[2:].replace("-", "_")] if name.startswith("--") else [name]
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(words)})\b")
    edited = {}
    for path in search.code_files:
        text = search.tree.text(path)
        if any(word in text for word in words):
            module = project.find_module(path) if path.endswith(".py") else None
            kept = {n for _, doc in (docstrings(module) if module else ()) for n in range(doc.line, doc.last_line + 1)}
            lines = enumerate(text.split("\n"), 1)
            new = (line if number in kept else pattern.sub(rename, line) for number, line in lines)
            edited[path] = "\n".join(new).encode()
    return edited


def rename(found: re.Match[str]) -> str:
    return re.sub(r"(?=[a-zA-Z])", "z", found[0], count=1)


if __name__ == "__main__":
    main()
