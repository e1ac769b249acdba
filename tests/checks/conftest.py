import pytest

from consistency.checks.registry import standing
from consistency.git.comparison import open_tree
from consistency.git.repository import Repository
from consistency.outline.project import Project
from consistency.rules.groups import groups_in_tree
from consistency.rules.load import load_rules


@pytest.fixture
def audit(repo):
    """Writes the files, and gives the faults that stand in the work tree."""

    def run(files):
        repo.write(files)
        with Repository(repo.root) as repository:
            tree = open_tree(repository)
            rules = load_rules(None, tree)
            return standing(Project(tree), rules, groups_in_tree(rules, tree))

    return run
